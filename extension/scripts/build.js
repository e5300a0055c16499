// Builds a folder and a zip for each browser: node scripts/build.js [FOLDER]
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { zipSync } from "fflate";
import about from "../package.json" with { type: "json" };
import { manifests } from "./manifest.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const out = resolve(process.argv[2] ?? join(root, "dist"));

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: {
    background: "src/background/index.ts",
    content: "src/content/index.tsx",
    options: "src/options/index.tsx",
  },
  outdir: out,
  bundle: true,
  target: ["chrome123", "firefox140"],
  loader: { ".css": "text" }, // styles go into a shadow root
  write: false,
});

const files = Object.fromEntries(outputFiles.map((file) => [relative(out, file.path), file.contents]));
for (const entry of await readdir(join(root, "static"), { recursive: true, withFileTypes: true })) {
  const path = join(entry.parentPath, entry.name);
  if (entry.isFile()) files[relative(join(root, "static"), path).replaceAll(sep, "/")] = await readFile(path);
}
files.LICENSE = await readFile(join(root, "../LICENSE"));
files["NOTICES.txt"] = Buffer.from(await notices());

for (const [browser, manifest] of Object.entries(manifests)) {
  const contents = { ...files, "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)) };
  await rm(join(out, browser), { recursive: true, force: true });
  for (const [name, bytes] of Object.entries(contents)) {
    await mkdir(dirname(join(out, browser, name)), { recursive: true });
    await writeFile(join(out, browser, name), bytes);
  }
  const zip = join(out, `plyprint-${browser}-${about.version}.zip`);
  await writeFile(zip, zipSync(contents));
  console.log(zip);
}

/** The licences of the libraries in the bundles. The GPL's text is in LICENSE. */
async function notices() {
  const { packages } = JSON.parse(await readFile(join(root, "package-lock.json"), "utf8"));
  const parts = ["The chess pieces are Colin M. L. Burnett's, from chessground."];
  for (const [folder, { dev, version, license }] of Object.entries(packages)) {
    if (!folder || dev) continue;
    const file = (await readdir(join(root, folder))).find((name) => /^licen[cs]e/i.test(name));
    const text = file && !license.startsWith("GPL") ? await readFile(join(root, folder, file), "utf8") : "";
    parts.push(`${folder.replace("node_modules/", "")} ${version} (${license})\n\n${text}`.trim());
  }
  return `${parts.join("\n\n----\n\n")}\n`;
}
