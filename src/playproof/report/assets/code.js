// Numbers and colours code when its round is opened. Doing it for every version ahead would dominate the build.

const KEYWORDS =
  "and|as|bool|break|case|catch|char|class|const|continue|def|default|do|double|elif|else|enum|except|False|false|" +
  "float|for|foreach|from|if|import|in|int|is|lambda|long|new|None|not|null|or|out|override|private|public|raise|" +
  "readonly|ref|return|static|string|struct|switch|this|throw|True|true|try|using|var|void|while|with|yield";

const tokens = (comment) =>
  new RegExp(
    `(?<comment>${comment}.*)|(?<string>"(?:\\\\.|[^"\\\\])*"?|'(?:\\\\.|[^'\\\\])*'?)|` +
      `\\b(?<keyword>${KEYWORDS})\\b|\\b(?<number>\\d[\\w.]*)|\\b(?<type>[A-Z]\\w*)`,
    "g",
  );
const GRAMMARS = { scs: tokens("//"), py: tokens("#") };

function coloured(line, grammar) {
  const parts = [];
  let done = 0;
  for (const match of grammar ? line.matchAll(grammar) : []) {
    const [className] = Object.entries(match.groups).find(([, text]) => text !== undefined);
    parts.push(line.slice(done, match.index), element("span", { className }, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, line.slice(done)];
}

function setCode(block) {
  const { code, marks, numbers } = block.dataset;
  const grammar = new Map(Object.entries(GRAMMARS)).get(code.split(".").at(-1));
  const numbered = numbers?.split(",");
  const lines = document.createDocumentFragment();
  // The first character keeps the HTML parser from dropping an empty first line.
  block.textContent
    .slice(1)
    .split("\n")
    .forEach((text, index) => {
      const line = lines.appendChild(element("div", {}, ...coloured(text, text.length < 1000 && grammar)));
      Object.assign(line.dataset, { number: numbered?.[index] ?? index + 1, mark: marks?.[index] ?? "" });
    });
  block.replaceChildren(lines);
  delete block.dataset.code;
}
