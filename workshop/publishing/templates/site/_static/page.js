// What every page does: questions, signs on what scrolls, and the passage that a search found.

function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** The words of a query as patterns, and all of them as a phrase. "Q-Q" finds "Q–Q" and "QQ". */
function patternsOf(query) {
  const words = query.slice(0, 200).match(/[\p{L}\p{N}]+(?:\.\p{N}+|[-–]\p{L}+)*/gu) ?? [];
  const gap = "[^\\p{L}\\p{N}]";
  const spelt = words.map((word) => {
    const stem = word.replace(/(?<=\p{L}{3})s$/iu, "");
    const ending = /\p{N}$/u.test(stem) ? "(?!\\p{N})" : stem.length > 2 ? "\\p{L}*" : "(?!\\p{L})";
    const letters = [...stem].map((letter) => ({ ".": "\\.", "-": " ?", "–": " ?" })[letter] ?? letter);
    return letters.join("[-–]?") + ending;
  });
  const pattern = (source) => new RegExp(`(?<![\\p{L}\\p{N}])${source}`, "giu");
  return { words: spelt.map(pattern), phrase: pattern(spelt.join(`${gap}+`)) };
}

/** Mark the phrase in an element, or else each of the words. */
function highlight(root, { words, phrase }) {
  for (const pattern of root.textContent.search(phrase) >= 0 ? [phrase] : words) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((each) => !each.parentNode.closest(".math, mark"))) {
      for (const found of [...text.data.matchAll(pattern)].reverse()) {
        const range = new Range();
        range.setStart(text, found.index);
        range.setEnd(text, found.index + found[0].length);
        range.surroundContents(element("mark"));
      }
    }
  }
}

function showFoundPassage() {
  const query = new URLSearchParams(location.search).get("found");
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const patterns = patternsOf(query ?? "");
  if (!target || !patterns.words.length) return;
  const passage = target.matches("section") ? target.querySelector("h1,h2,h3,h4,h5,h6") : target;
  for (let at = passage; at; at = at.parentElement) {
    if (at.matches("details:not(.option)")) at.open = true;
  }
  highlight(passage, patterns);
  passage.classList.add("found");
  passage.scrollIntoView({ block: "center", behavior: "instant" });
}

/** Choosing an option unfolds the result that waits for it. */
function connectQuestions() {
  let question;
  for (const each of document.querySelectorAll(".concept, .fold.result")) {
    if (each.matches(".concept")) question = each;
    else question.addEventListener("toggle", () => (each.open = true), { capture: true, once: true });
  }
}

/** A browser would break the line between a formula and its full stop. */
function keepPunctuation() {
  for (const formula of document.querySelectorAll("article span.math")) {
    const next = formula.nextSibling;
    const marks = next?.data?.match(/^[.,;:?!)]+/)?.[0];
    if (!marks) continue;
    next.deleteData(0, marks.length);
    formula.append(marks);
  }
}

function signWhatScrolls() {
  const signs = new Map();
  const observer = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const scrolls = target.scrollWidth > target.clientWidth + 2;
      signs.get(target).hidden = !scrolls;
      if (scrolls) target.tabIndex = 0;
    }
  });
  for (const each of document.querySelectorAll("article .math")) {
    each.classList.toggle("long", each.matches("span") && each.offsetWidth > 280);
  }
  const wide = "div.math, .math.long, .pst-scrollable-table-container, .output.text_html, pre";
  for (const each of document.querySelectorAll(`article :is(${wide})`)) {
    signs.set(each, Object.assign(element("span", "scrolls", "scroll sideways →"), { hidden: true }));
    each.after(signs.get(each));
    observer.observe(each);
  }
}

connectQuestions();
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  keepPunctuation();
  signWhatScrolls();
  showFoundPassage();
});
