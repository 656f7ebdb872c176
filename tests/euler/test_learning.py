"""`euler train` and `euler improve`: they learn, resume exactly, and protect what is on disk."""

import shutil
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

from filelock import FileLock  # noqa: E402
from safetensors.torch import save_file  # noqa: E402
from torch.nn.functional import binary_cross_entropy  # noqa: E402

from syllobench.errors import UsageError  # noqa: E402
from syllobench.paper.euler import scenes  # noqa: E402
from syllobench.paper.euler.checkpoint import FILE, Improving, Training, load  # noqa: E402
from syllobench.paper.euler.labels import label  # noqa: E402
from syllobench.paper.euler.training import find_mistakes, improve, train  # noqa: E402

TINY = Training(examples=130, held_out=100, epochs=2, width=2, seed=0)
LOOPS = Improving(loops=2, mistakes=10, candidates=100, threshold=0.05, seed=0)


def quietly(activity: str, done: float) -> None:
    pass


def interrupt_after_half(activity: str, done: float) -> None:
    if done > 0.5:
        raise KeyboardInterrupt


def test_a_small_network_learns(trained: Path) -> None:
    scores = load(trained).record.tests[0]
    assert scores["standard"].bits > 0.95 and scores["standard"].answers > 0.85
    assert scores["unrestricted"].bits < scores["standard"].bits


def test_improving_helps_on_unrestricted_inputs(euler, trained: Path, tmp_path: Path) -> None:
    tables = euler("improve", trained, "--out", tmp_path, "--loops", 1, "--mistakes", 500)
    before, after = tables["loops"]
    assert after["mistakes_found"] == 500
    assert before["bits"] == load(trained).record.tests[0]["unrestricted"].bits
    # One short loop moves the loss reliably; accuracy follows only after more than a test can afford.
    unseen = scenes.unrestricted(300, scenes.stream(0, "unseen"))
    loss_before, loss_after = (
        binary_cross_entropy(load(folder).network.predict(unseen), label(unseen).float())
        for folder in (trained, tmp_path)
    )
    assert loss_after < 0.75 * loss_before
    assert (tmp_path / "loops.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(UsageError, match="already improved"):
        euler("improve", tmp_path, "--out", tmp_path / "again")


def test_the_search_keeps_only_mistakes_and_obeys_both_limits(trained: Path) -> None:
    network = load(trained).network
    settings = LOOPS.model_copy(update={"threshold": 1.0})
    found = find_mistakes(network, settings, scenes.stream(0))
    assert len(found) == settings.mistakes
    assert ((network.predict(found) > 0.5) != label(found)).any(1).all()
    assert len(find_mistakes(network, settings.model_copy(update={"mistakes": 999}), scenes.stream(0))) < 100


def test_a_loop_that_finds_no_mistake_changes_nothing(trained: Path, tmp_path: Path) -> None:
    improved = improve(
        trained, LOOPS.model_copy(update={"threshold": 1000, "loops": 1}), tmp_path, "cpu", quietly
    )
    assert improved.record.mistakes == [0] and improved.digest == load(trained).digest


def test_interrupted_work_resumes_to_the_same_weights(tmp_path: Path) -> None:
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    with pytest.raises(KeyboardInterrupt):
        train(TINY, broken, "cpu", interrupt_after_half)
    assert len(load(broken).record.validation) == 1
    with pytest.raises(UsageError, match="unfinished"):
        improve(broken, LOOPS, tmp_path / "early", "cpu", quietly)
    assert train(TINY, broken, "cpu", quietly).digest == train(TINY, whole, "cpu", quietly).digest

    with pytest.raises(KeyboardInterrupt):
        improve(whole, LOOPS, tmp_path / "a", "cpu", interrupt_after_half)
    assert len(load(tmp_path / "a").record.mistakes) == 1
    resumed, unbroken = (improve(whole, LOOPS, tmp_path / name, "cpu", quietly) for name in "ab")
    assert resumed.digest == unbroken.digest != load(whole).digest
    assert resumed.record == unbroken.record


def test_a_finished_folder_is_reported_again_and_never_overwritten(euler, trained: Path) -> None:
    before = (trained / FILE).read_bytes()
    same = ["--out", trained, "--examples", 12_000, "--held-out", 300, "--epochs", 1, "--width", 8]
    assert euler("train", *same)["tests"][0]["bits"] == load(trained).record.tests[0]["standard"].bits
    with pytest.raises(UsageError, match="seed: 0, not 1"):
        euler("train", *same, "--seed", 1)
    with pytest.raises(UsageError, match="command: train, not improve"):
        euler("improve", trained, "--out", trained)
    assert (trained / FILE).read_bytes() == before


def test_unusable_folders_and_devices_are_refused(euler, tmp_path: Path) -> None:
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="holds other files"):
        euler("train", "--out", tmp_path)
    with pytest.raises(UsageError, match="Cannot write"):
        euler("train", "--out", tmp_path / "notes.txt" / "net")
    with pytest.raises(UsageError, match='no device "cuda:99"'):
        euler("train", "--out", tmp_path / "net", "--device", "cuda:99")
    with pytest.raises(UsageError, match="finite"):
        euler("improve", "--threshold", "inf")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with FileLock(tmp_path / "busy" / ".lock"), pytest.raises(UsageError, match="Another process"):
        euler("train", "--out", tmp_path / "busy")


def test_missing_and_damaged_checkpoints_are_explained(trained: Path, tmp_path: Path) -> None:
    with pytest.raises(UsageError, match="no checkpoint"):
        load(tmp_path)
    file = Path(shutil.copy(trained / FILE, tmp_path))
    assert load(file).digest == load(trained).digest
    good = file.read_bytes()
    file.write_bytes(good[:-100])
    with pytest.raises(UsageError, match="Cannot read"):
        load(file)
    file.write_bytes(good[:-100] + bytes(100))
    with pytest.raises(UsageError, match="damaged"):
        load(file)
    save_file({"weight": torch.zeros(1)}, file)
    with pytest.raises(UsageError, match="not an Euler Net checkpoint"):
        load(file)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_network_trained_on_a_gpu_loads_on_the_cpu(tmp_path: Path) -> None:
    assert train(TINY, tmp_path, "cuda", quietly).digest == load(tmp_path).digest
