import { expect, test } from "vitest";
import { TextLinks } from "../../../src/features/reader/links/text-links";

const FILES = ["src/cart.rs", "Makefile", "my notes.md", "a/mod.rs", "b/mod.rs"];

function project() {
  const [requests, opened] = [[], []];
  const request = async ({ paths, search }) => {
    requests.push({ paths, search });
    const matchesOf = (path) =>
      FILES.filter((file) => (search ? file.endsWith(`/${path}`) : file === path)).map((file) => ({
        path: `/shop/${file}`,
        kind: "file",
      }));
    const entries = paths.map((path) => ({ path, matches: matchesOf(path) }));
    return { entries, tried: [], complete: true };
  };
  const observer = { open: (page) => opened.push(page), onResolved() {} };
  const links = new TextLinks({ files: { request } }, observer, new AbortController().signal);
  const find = async (text) => {
    const found = [];
    for await (const some of links.find(text)) found.push(...some);
    return found.sort((a, b) => a.from - b.from);
  };
  return { links, find, requests, opened };
}

test("paths are found where they stand, however far into a text", async () => {
  const { find, opened } = project();
  const text = `See src/cart.rs:12, not gone.rs.\n${"Plain words.\n".repeat(400)}
A Makefile, or \`Makefile\`, \`my notes.md\` and mod.rs.`;
  const found = await find(text);
  expect(found.map(({ from, to }) => text.slice(from, to))).toEqual([
    "src/cart.rs:12",
    "Makefile",
    "my notes.md",
    "mod.rs",
  ]);
  found[0].open();
  found[3].open();
  expect(opened).toMatchObject([
    { kind: "file", path: "/shop/src/cart.rs", position: { line: 12 } },
    { kind: "choice", name: "mod.rs" },
  ]);
});

test("the project is searched once for a name that comes up again", async () => {
  const { find, requests } = project();
  for (const text of ["in cart.rs", "cart.rs"]) expect(await find(text)).toHaveLength(1);
  expect(requests.filter(({ search }) => search)).toHaveLength(1);
});

test("a link's target opens at its line, wherever in the project it is", async () => {
  const { links, opened } = project();
  links.open("cart.rs#L3");
  await expect
    .poll(() => opened)
    .toEqual([{ kind: "file", path: "/shop/src/cart.rs", position: { line: 3 } }]);
});
