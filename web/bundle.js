// node bundle.js FOLDER: writes FOLDER/pendant and FOLDER/report. build.py runs it.

import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const folder = process.argv[2];

/** A bundle holds copies of its libraries, so it must carry their licences. */
function licences(inputs) {
  const found = Object.keys(inputs).map((path) => path.match(/^node_modules\/((@[^/]+\/)?[^/]+)/));
  const names = [...new Set(found.filter(Boolean).map((match) => match[1]))].sort();
  const notices = names.map((name) => {
    const file = readdirSync(`node_modules/${name}`).find((each) => /^licen[cs]e/i.test(each));
    return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
  });
  return `/*\n${notices.join("\n\n").replaceAll("\r", "").replaceAll("*/", "* /")}*/\n`;
}

async function bundle(name, options) {
  const { metafile } = await build({
    bundle: true,
    format: "esm",
    legalComments: "none",
    logLevel: "warning",
    metafile: true,
    minify: true,
    outdir: `${folder}/${name}`,
    target: "es2022",
    ...options,
  });
  appendFileSync(`${folder}/${name}/${name}.js`, licences(metafile.inputs));
}

await bundle("report", { entryPoints: { report: "report/main.ts" } });
// Split, so that the stops work before the 3D view and the text editor have loaded.
await bundle("pendant", {
  entryPoints: { pendant: "pendant/main.tsx", index: "pendant/index.html" },
  loader: { ".html": "copy" },
  splitting: true,
});
