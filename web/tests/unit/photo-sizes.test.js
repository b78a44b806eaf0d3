import { expect, test } from "vitest";
import { isHeif, sizeOfCopy, sizeOfJpeg } from "../../src/platform/photo/sizes";

const view = (hex) => new DataView(Uint8Array.from(Buffer.from(hex, "hex")).buffer);

test.each([
  ["a photo", [4032, 3024], { width: 2000, height: 1500 }],
  ["an upright photo of 48 megapixels", [6048, 8064], { width: 1500, height: 2000 }],
  ["a photo that an agent takes whole", [2000, 1500], undefined],
  ["a screenshot", [1440, 3120], undefined],
  ["a scrolled screenshot", [1080, 14000], undefined],
  ["a photo too large to decode", [16320, 12240], undefined],
])("the size of the copy of %s", (_, [width, height], expected) => {
  expect(sizeOfCopy({ width, height })).toEqual(expected);
});

test("a JPEG's size is its own and not its thumbnail's, and a cut one has none", () => {
  const exif = "ffe1000d" + "ffd8ffc0001108007800a0";
  const jpeg = `ffd8${exif}ff` + "ffc20011080bd00fc0";
  expect(sizeOfJpeg(view(jpeg))).toEqual({ width: 4032, height: 3024 });
  for (let end = 0; end < jpeg.length; end += 2) {
    expect(sizeOfJpeg(view(jpeg.slice(0, end)))).toBeUndefined();
  }
  expect(sizeOfJpeg(view(`8950${jpeg.slice(4)}`))).toBeUndefined();
});

test("HEIF is told from a video or an AVIF by its brand", () => {
  const box = (brand) => view(`00000018${Buffer.from(`ftyp${brand}`).toString("hex")}`);
  const brands = ["heic", "mif1", "qt  ", "avif", ""];
  expect(brands.filter((brand) => isHeif(box(brand)))).toEqual(["heic", "mif1"]);
});
