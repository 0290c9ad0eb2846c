// CSV as this page saves it. Tables saved in other ways are for `--regions`, which reads them all.

const FORMULA_START = /^[=+\-@\t\r]/;
const BYTE_ORDER_MARK = "\ufeff"; // by which spreadsheets know UTF-8

export function toCsv(rows) {
  return BYTE_ORDER_MARK + rows.map((row) => `${row.map(toCell).join(",")}\r\n`).join("");
}

/** As `as_cell` in tables.py: no text is left for a spreadsheet to run as a formula. */
function toCell(value) {
  if (typeof value !== "string") return value === null ? "" : String(Number(value.toFixed(6)));
  const text = FORMULA_START.test(value) ? `'${value}` : value;
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The rows that hold something, as objects keyed by the first row's headings. */
export function fromCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(
    /(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g,
  )) {
    const cell = (quoted?.replaceAll('""', '"') ?? bare).trim();
    rows
      .at(-1)
      .push(cell.startsWith("'") && FORMULA_START.test(cell.slice(1)) ? cell.slice(1) : cell);
    if (end !== ",") rows.push([]);
  }
  const [header = [], ...body] = rows.filter((row) => row.some(Boolean));
  const headings = header.map((heading) => heading.toLowerCase());
  return {
    headings,
    isRagged: body.some((row) => row.length > headings.length),
    records: body.map((row) => Object.fromEntries(headings.map((key, at) => [key, row[at] ?? ""]))),
  };
}
