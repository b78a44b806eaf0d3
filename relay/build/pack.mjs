// Compresses the built web app, and writes the Rust table that embeds it.
// Usage: node pack.mjs DIST OUT_DIR PROFILE

import { createHash } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";

const [dist, out, profile] = process.argv.slice(2);
const thorough = profile === "release";

const quality = { [zlib.constants.BROTLI_PARAM_QUALITY]: thorough ? 11 : 0 };
const compressors = {
  br: (bytes) => promisify(zlib.brotliCompress)(bytes, { params: quality }),
  gzip: (bytes) => promisify(zlib.gzip)(bytes, { level: thorough ? 9 : 1 }),
};

const embed = (encoding, file) => `("${encoding}", include_bytes!(r##"${file}"##))`;

async function pack(file) {
  const bytes = await readFile(file);
  const encodings = [];
  for (const [encoding, compress] of Object.entries(compressors)) {
    const packed = await compress(bytes);
    // Fonts and images are compressed already.
    if (packed.length < 0.9 * bytes.length) {
      await writeFile(`${file}.${encoding}`, packed);
      encodings.push(embed(encoding, `${file}.${encoding}`));
    }
  }
  encodings.push(embed("identity", file));
  const hash = createHash("sha256").update(bytes).digest("hex").slice(0, 16);
  const name = relative(dist, file);
  const names = `name: r##"${name}"##, path: "/${encodeURI(name)}"`;
  return `Asset { ${names}, etag: r#"W/"${hash}""#, encodings: &[${encodings}] },\n`;
}

const entries = await readdir(dist, { recursive: true, withFileTypes: true });
const files = entries.filter((entry) => entry.isFile()).map((it) => join(it.parentPath, it.name));
const assets = await Promise.all(files.sort().map(pack));
await writeFile(join(out, "assets.rs"), `&[\n${assets.join("")}]\n`);
