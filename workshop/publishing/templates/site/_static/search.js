// The search page. PAGES comes from passages.py, and the patterns from page.js.

const WEIGHTS = { title: 10, paragraph: 2, literal_block: 0.2 };
const EXCERPT_WORDS = 36;
const prose = (text) => text.replace(/\0.*?\0/gs, " ");
const has = (text, pattern) => prose(text).search(pattern) >= 0;

/** The pages that hold all the words, best first, each with its best passages. */
function search({ words, phrase }) {
  const results = PAGES.map((page) => {
    const passages = page.passages.map(([id, kind, heading, text, bold]) => {
      const share = words.filter((word) => has(text, word)).length / words.length;
      const match = has(text, phrase) ? 10 : share === 1 ? 2 : share / 100;
      const score = WEIGHTS[kind] * match * (has(bold, phrase) ? 3 : 1); // bold defines a term
      return { id, kind, heading, text, score, isWhole: share === 1 };
    });
    const isFound = words.every((word) => passages.some(({ text }) => has(text, word)));
    const best = passages.filter(({ score }) => score).sort((a, b) => b.score - a.score);
    // One good passage counts for more than many mentions.
    const score = best.reduce((sum, each, n) => sum + each.score / (n + 1), 0);
    const shown = best.filter((each) => each.isWhole === best[0].isWhole);
    return { page, isFound, best: shown, score: score + 1000 * has(page.title, phrase) };
  });
  return results.filter(({ isFound }) => isFound).sort((a, b) => b.score - a.score);
}

/** The words around the first match. A formula counts as one word, and MathJax typesets it. */
function excerpt(text, patterns) {
  const parts = text.match(/\0.*?\0\s*|[^\s\0]+\s*/gs);
  const first = parts.findIndex((part) => patterns.words.some((word) => has(part, word)));
  const start = Math.max(0, first - EXCERPT_WORDS / 3);
  const end = start + EXCERPT_WORDS;
  const shown = parts.slice(start, end).flatMap((part) => {
    const [, tex, space] = part.split("\0");
    return tex === undefined ? [part] : [element("span", "math", `\\(${tex}\\)`), space];
  });
  const made = element("span", "", start ? "… " : "", ...shown, end < parts.length ? " …" : "");
  made.normalize();
  highlight(made, patterns);
  return made;
}

function result({ page, best }, query, patterns) {
  const link = (passage, ...children) => {
    const href = `${page.address}?${new URLSearchParams({ found: query })}#${passage.id}`;
    return Object.assign(element("a", "", ...children), { href });
  };
  const passages = best.filter(({ text }) => text !== page.title).slice(0, 3);
  const items = passages.map((each) => {
    const text = each.kind === "title" ? "" : element("p", "", excerpt(each.text, patterns));
    return element("li", "", link(each, excerpt(each.heading, patterns)), text);
  });
  const title = element("h2", "", link(best[0], page.title));
  return element("section", "", title, element("ul", "", ...items));
}

{
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const patterns = patternsOf(query);
  const field = document.querySelector(".bd-search-container input");
  field.value = query;
  if (patterns.words.length) {
    const found = search(patterns);
    const count = found.length === 1 ? "One page holds" : `${found.length || "No"} pages hold`;
    document.getElementById("search-summary").textContent = `${count} “${query}”.`;
    const results = found.map((each) => result(each, query, patterns));
    document.getElementById("results").append(...results);
  } else field.focus();
}
