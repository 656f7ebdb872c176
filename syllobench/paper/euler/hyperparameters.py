"""Everything that decides what a network learns. A checkpoint resumes only under the same settings."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt


class Training(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    examples: PositiveInt
    held_out: int = Field(ge=100, description="The size of the validation set and of each test set.")
    epochs: PositiveInt
    width: PositiveInt
    seed: int


class Improving(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    loops: PositiveInt
    mistakes: PositiveInt = Field(description="A search ends on finding this many: the paper's maxSize.")
    candidates: PositiveInt = Field(description="Or on trying this many: its maxTime, but repeatable.")
    threshold: float = Field(ge=0, allow_inf_nan=False, description="A greater loss is a mistake.")
    seed: int
