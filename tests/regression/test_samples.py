import pytest


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--limit", 4], 'Every answer in this sample is "satisfiable", so it cannot show'),
        (["--limit", 16], 'cannot show how the model does on "unsatisfiable": it has only 1'),
        (["--surface", "meaningful", "--limit", 64], "only 6 whole pairs"),
    ],
)
def test_a_sample_says_what_it_cannot_show_and_a_stratified_one_can(cli, options, said):
    result = cli("run", "--model", "builtin/copy", *options)
    assert said in result.said and "--stratify" in result.said
    assert "cannot show" not in cli("run", "--model", "builtin/copy", *options, "--stratify").said
