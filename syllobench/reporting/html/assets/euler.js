// Draws terms: as coloured words, and as circles.
// A term is its number in the item, or a string when the model wrote something that is not a term.

const [TAG_RADIUS, PAIR_TAG_RADIUS] = [12, 31];

function tone(item, term, otherwise = "none") {
  if (typeof term !== "number") return "tone-none";
  return `tone-${item.terms.length <= 3 ? term : otherwise}`;
}

function termName(item, term) {
  return typeof term === "number" ? clipped(item.terms[term], 80) : `“${term}”`;
}

function termChip(item, term, otherwise) {
  return html("b", { class: `term ${tone(item, term, otherwise)}` }, termName(item, term));
}

/** The shortest starts of the names that tell them apart; failing that, numbers. */
function initials(names) {
  for (const length of [1, 2, 3]) {
    const starts = names.map((name) => [...name].slice(0, length).join(""));
    if (new Set(starts).size === names.length) return starts;
  }
  return names.map((_, place) => String(place + 1));
}

/** Chosen among all the item's terms, so that a tag means one term in every drawing. */
function termTag(item, term) {
  return typeof term === "number" ? (item.termTags ??= initials(item.terms))[term] : "?";
}

/** A spot on each rim, near the top, that is clear of the other rims and of the tags already placed. */
function tagSpots(circles, radius) {
  const spots = [];
  for (const [cx, cy, r] of circles) {
    const others = circles.filter((other) => other[0] !== cx || other[1] !== cy || other[2] !== r);
    let best = { merit: -Infinity };
    for (let degrees = -180; degrees < 180; degrees += 10) {
      const x = cx + r * Math.sin((degrees * Math.PI) / 180);
      const y = cy - r * Math.cos((degrees * Math.PI) / 180);
      const room = Math.min(
        2.5 * radius,
        ...others.map(([ox, oy, or]) => Math.abs(Math.hypot(x - ox, y - oy) - or)),
        ...spots.map((spot) => Math.hypot(x - spot.x, y - spot.y) - radius),
      );
      const merit = room - Math.abs(degrees) / 100;
      if (merit > best.merit) best = { x, y, merit };
    }
    spots.push(best);
  }
  return spots;
}

function drawing(item, terms, circles, description, tagRadius, palette = terms) {
  const names = terms.map((term) => termName(item, term));
  const tags = terms.map((term) => termTag(item, term));
  const tones = terms.map((term) => tone(item, term, palette.indexOf(term)));
  return svg(
    "svg",
    { class: "euler", viewBox: `0 0 ${PAGE.frame.join(" ")}`, role: "img", "aria-label": description },
    circles.map(([cx, cy, r], place) => svg("circle", { class: `fill ${tones[place]}`, cx, cy, r })),
    // Solid rims go first, so that the dashes of an equal circle show on top of them.
    circles
      .map(([cx, cy, r], place) =>
        svg("circle", { class: `set ${tones[place]}`, cx, cy, r }, svg("title", {}, names[place])),
      )
      .sort((a, b) => a.getAttribute("class").localeCompare(b.getAttribute("class"))),
    tagSpots(circles, tagRadius).map(({ x, y }, place) =>
      svg(
        "g",
        { class: `tag ${tones[place]}` },
        svg("circle", { cx: x, cy: y, r: tagRadius }),
        svg("text", { x, y, "font-size": (tags[place].length > 2 ? 0.95 : 1.15) * tagRadius }, tags[place]),
      ),
    ),
  );
}

function wholePicture(item, circles) {
  const terms = circles.map((_, term) => term);
  const key = terms.map((term) =>
    html("span", {}, html("i", { class: `tag ${tone(item, term)}` }, termTag(item, term)), termName(item, term)),
  );
  return html(
    "figure",
    { class: "whole" },
    drawing(item, terms, circles, "Euler diagram of the entries below", TAG_RADIUS),
    terms.some((term) => termTag(item, term) !== item.terms[term]) && html("figcaption", { class: "legend" }, key),
  );
}

/** Among many terms, the three colours go to those of the palette. A tag that is a number follows its term. */
function pairEntry(item, [wording, terms, relation], palette = terms) {
  const words = worded(wording, terms.map((term) => termName(item, term))).join("");
  const chips = terms.map((term) => {
    const [chip, tag] = [termChip(item, term, palette.indexOf(term)), termTag(item, term)];
    if (typeof term === "number" && !item.terms[term].startsWith(tag)) chip.dataset.tag = tag;
    return chip;
  });
  return [
    drawing(item, terms, PAGE.pairs[relation], words, PAIR_TAG_RADIUS, palette),
    html("span", {}, worded(wording, chips)),
  ];
}

/** A wording with its terms in colour. */
function sentence(item, wording, terms) {
  const chip = (place) => termChip(item, terms ? terms[place] : Number(place));
  return wording.split(/\{(\d+)\}/).map((piece, place) => (place % 2 ? chip(piece) : piece));
}
