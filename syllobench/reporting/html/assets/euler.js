// Draws terms: as coloured words, and as circles.
// A term is its number in the item, or a string when the model wrote something that is not a term.

const TAG_RADIUS = 10;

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
  for (const length of [1, 2]) {
    const starts = names.map((name) => [...name.replace(/^“/, "")].slice(0, length).join(""));
    if (new Set(starts).size === names.length) return starts;
  }
  return names.map((_, place) => String(place + 1));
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
  const tags = initials(names);
  const tones = terms.map((term) => tone(item, term, palette.indexOf(term)));
  const element = svg(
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
        svg("text", { x, y, "font-size": 1.1 * tagRadius }, tags[place]),
      ),
    ),
  );
  return { element, tags };
}

function wholePicture(item, circles) {
  const terms = circles.map((_, term) => term);
  const { element, tags } = drawing(item, terms, circles, "Euler diagram of the entries below", TAG_RADIUS);
  const key = terms.map((term) =>
    html("span", {}, html("i", { class: `tag ${tone(item, term)}` }, tags[term]), termName(item, term)),
  );
  const keyNeeded = tags.some((tag, term) => tag !== item.terms[term]);
  return html("figure", { class: "whole" }, element, keyNeeded && html("figcaption", { class: "legend" }, key));
}

/** Among many terms, the three colours go to those of the palette. */
function pairEntry(item, [wording, terms, relation], palette = terms) {
  const words = worded(wording, terms.map((term) => termName(item, term))).join("");
  return [
    drawing(item, terms, PAGE.pairs[relation], words, 2.3 * TAG_RADIUS, palette).element,
    html("span", {}, worded(wording, terms.map((term) => termChip(item, term, palette.indexOf(term))))),
  ];
}

/** A wording with its terms in colour. */
function sentence(item, wording, terms) {
  const chip = (place) => termChip(item, terms ? terms[place] : Number(place));
  return wording.split(/\{(\d+)\}/).map((piece, place) => (place % 2 ? chip(piece) : piece));
}
