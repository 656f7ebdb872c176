"""Scenes, their pixels and their labels, checked against plain sets of points."""

from itertools import product

import pytest

torch = pytest.importorskip("torch")

from syllobench.logic import relation_between  # noqa: E402
from syllobench.paper.euler import scenes  # noqa: E402
from syllobench.paper.euler.labels import composition_table, label  # noqa: E402
from syllobench.paper.euler.scenes import OUTPUTS, SIDE, draw  # noqa: E402


def test_the_composition_table_is_what_small_sets_can_do() -> None:
    sets = [{point for point in range(4) if mask >> point & 1} for mask in range(1, 16)]
    seen = {
        (relation_between(red, green), relation_between(green, blue), relation_between(red, blue))
        for red, green, blue in product(sets, repeat=3)
    }
    table = {tuple(OUTPUTS[index] for index in cell) for cell in composition_table().nonzero().tolist()}
    assert table == {triple for triple in seen if "equal" not in triple}


def test_standard_images_show_the_relation_that_was_asked_for() -> None:
    wanted = torch.arange(4).repeat(10).view(20, 2)
    grid = torch.cartesian_prod(*[torch.linspace(0, 1, 64)] * 2)
    for relation, image in zip(
        wanted.flatten(), scenes.showing(wanted, scenes.stream(0)).flatten(0, 1), strict=True
    ):
        a, b = (set(((grid - c[:2]).norm(dim=1) < c[2]).nonzero().flatten().tolist()) for c in image)
        assert relation_between(a, b) == OUTPUTS[relation]


def test_unrestricted_circles_fit_the_image_and_only_single_ones_have_no_answer() -> None:
    drawn = scenes.unrestricted(4000, scenes.stream(0))
    centre, radius = drawn[..., :2], drawn[..., 2:3]
    assert (radius >= 0.1).all() and (centre >= radius).all() and (centre + radius <= 1 + 1e-6).all()
    circles = drawn[..., scenes.SWEEP].sum(2)
    assert circles.min() == 1
    single = (circles == 1).any(1)
    assert single.float().mean() == pytest.approx(scenes.SINGLE_SHARE, abs=0.03)
    assert torch.equal(label(drawn).any(1), ~single)


def test_data_comes_from_the_seed_and_the_purpose() -> None:
    first, again, other_seed, other_use = (
        scenes.standard(20, scenes.stream(*key)) for key in [(1, "a"), (1, "a"), (2, "a"), (1, "b")]
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other_seed) and not torch.equal(first, other_use)


def test_each_outline_is_drawn_in_place_and_in_its_colour() -> None:
    scene = scenes.standard(1, scenes.stream(0))
    images = draw(scene)[0]
    assert images.shape == (2, SIDE, SIDE, 3)
    assert not images[0, ..., 2].any() and not images[1, ..., 0].any()
    for image, circle in product(range(2), repeat=2):
        x, y, radius, _ = scene[0, image, circle] * SIDE
        rows, columns = images[image, ..., image + circle].nonzero().T + 0.5
        assert len(rows) > 6 * radius
        assert (torch.hypot(columns - x, rows - y) - radius).abs().max() < 1.5


@pytest.mark.parametrize("degrees", [0, 90, 270, 360])
def test_an_arc_has_its_share_of_the_ink(degrees: int) -> None:
    whole = scenes.standard(20, scenes.stream(0))
    share = draw(scenes.with_arcs(whole, degrees)).sum((0, 1, 2, 3)) / draw(whole).sum((0, 1, 2, 3))
    assert share.tolist() == pytest.approx([degrees / 360, 1, degrees / 360], abs=0.01)
