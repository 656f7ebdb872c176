// Finds a phrase in an item's texts, and marks it where they are shown.

const BEFORE_HIT = 24;

/** Without case, accents, kinds of quotation mark or runs of space. Unlike lower case, upper case has one sigma. */
function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toUpperCase()
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, " ");
}

const sought = () => folded(state.search ?? "").trim();
const holdsHit = (text) => Boolean(sought()) && folded(text).includes(sought());

function textsOf(item) {
  const said = item.attempts.flatMap((one) => [one.text, one.reasoning, one.reason, one.fault, one.kind, one.feedback]);
  const asked = [questionOf(item), plainStatements(item).join(" ")];
  const names = [item.id, formName(item), ...Object.values(item.tags)];
  return [...asked, ...said.filter(Boolean).map((text) => spelled(item, text)), ...names];
}

function searched(items) {
  const phrase = sought();
  if (!phrase) return items;
  return items.filter((item) => (item.searchable ??= folded(textsOf(item).join(" \0 "))).includes(phrase));
}

/** Where each hit starts and ends in the text. Folding changes lengths, so each character is traced back. */
function hitsIn(text) {
  if (!holdsHit(text)) return [];
  const [phrase, pieces, origins, foldings] = [sought(), [], [], new Map()];
  let origin = 0;
  for (const character of text) {
    if (!foldings.has(character)) foldings.set(character, folded(character));
    for (const piece of foldings.get(character).split("")) {
      if (piece === " " && pieces.at(-1) === " ") continue;
      pieces.push(piece);
      origins.push(origin);
    }
    origin += character.length;
  }
  const [whole, hits] = [pieces.join(""), []];
  for (let at = whole.indexOf(phrase); at >= 0; at = whole.indexOf(phrase, at + phrase.length)) {
    hits.push([origins[at], origins[at + phrase.length] ?? text.length]);
  }
  return hits;
}

/** The first of the item's texts that holds a hit, from a little before it. */
function excerpt(item) {
  const text = textsOf(item).find(holdsHit) ?? questionOf(item);
  const start = (hitsIn(text)[0]?.[0] ?? 0) - BEFORE_HIT;
  return start > 0 ? `…${text.slice(start)}` : text;
}

/** A hit may run across several elements, as a statement's coloured terms are. */
function markHits(element) {
  const hits = hitsIn(element.textContent).slice(0, 200);
  if (!hits.length) return;
  const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let offset = 0;
  for (const node of nodes) {
    const [start, end] = [offset, (offset += node.length)];
    for (const [from, to] of hits.filter(([from, to]) => from < end && start < to).reverse()) {
      const range = new Range();
      range.setStart(node, Math.max(from, start) - start);
      range.setEnd(node, Math.min(to, end) - start);
      if (range.toString().trim()) range.surroundContents(html("mark"));
    }
  }
}
