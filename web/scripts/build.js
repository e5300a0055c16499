// Builds the pages and the extension into the Python package, where they are committed so that users need no Node.
//   --check            changes nothing, and fails if the committed files are stale
//   --unpacked FOLDER  writes only FOLDER/firefox, for web-ext
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build, transform } from "esbuild";
import { manifests } from "./manifest.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const shipped = join(root, "../extension_api/static");
const { values: options } = parseArgs({ options: { check: { type: "boolean" }, unpacked: { type: "string" } } });

const [, version] = /^version = "(.+)"$/m.exec(await readFile(join(root, "../pyproject.toml"), "utf8"));
const licences = { LICENSE: await readFile(join(root, "../LICENSE")), "NOTICES.txt": Buffer.from(await notices()) };
const json = (value) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

const extension = {
  ...(await filesIn(join(root, "src/extension/static"))),
  ...(await bundle({
    entryPoints: {
      background: "src/extension/background/index.ts",
      content: "src/extension/content/index.tsx",
      options: "src/extension/options/index.tsx",
    },
    plugins: [{ name: "styles as text", setup: (it) => it.onLoad({ filter: /\.css$/ }, stylesAsText) }],
  })),
  ...licences,
};
const { chrome, firefox } = manifests(version);
const folders = {
  pages: {
    ...(await bundle({ entryPoints: { site: "src/pages/index.tsx" } })),
    "NOTICES.txt": licences["NOTICES.txt"],
  },
  // The browsers share every file but the manifest. extension_api/add_on.py puts each one's set together.
  extension: { ...extension, "manifest.chrome.json": json(chrome), "manifest.firefox.json": json(firefox) },
};

if (options.unpacked) {
  await replace(resolve(options.unpacked, "firefox"), { ...extension, "manifest.json": json(firefox) });
} else {
  for (const [name, files] of Object.entries(folders))
    await (options.check ? check : replace)(join(shipped, name), files);
}

async function bundle(settings) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    outdir: root,
    bundle: true,
    minify: true,
    target: ["chrome123", "firefox140", "safari17.5"],
    write: false,
    ...settings,
  });
  return Object.fromEntries(outputFiles.map((file) => [relative(root, file.path), Buffer.from(file.contents)]));
}

/** The panel's styles go into a shadow root. */
async function stylesAsText({ path }) {
  const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true });
  return { contents: code, loader: "text" };
}

async function filesIn(folder) {
  const files = {};
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files[relative(folder, path).replaceAll(sep, "/")] = await readFile(path);
  }
  return files;
}

async function replace(folder, files) {
  await rm(folder, { recursive: true, force: true });
  for (const [name, bytes] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), bytes);
  }
}

async function check(folder, files) {
  const found = await filesIn(folder);
  const stale = Object.keys({ ...found, ...files }).filter(
    (name) => !(files[name] && found[name]?.equals(files[name])),
  );
  if (!stale.length) return;
  console.error(`Stale in ${folder}: ${stale.join(", ")}. Run \`npm --prefix web run build\`, and commit the result.`);
  process.exitCode = 1;
}

/** The licences of the libraries in the bundles. The GPL's text is in LICENSE. */
async function notices() {
  const { packages } = JSON.parse(await readFile(join(root, "package-lock.json"), "utf8"));
  const parts = [
    "These scripts are built from the folder web/ of plyprint's source, under the GPL, version 3 or later.",
    "The chess pieces are Colin M. L. Burnett's, from chessground.",
  ];
  for (const [folder, { dev, version, license }] of Object.entries(packages)) {
    if (!folder || dev) continue;
    const file = (await readdir(join(root, folder))).find((name) => /^licen[cs]e/i.test(name));
    const text = file && !license.startsWith("GPL") ? await readFile(join(root, folder, file), "utf8") : "";
    parts.push(`${folder.replace("node_modules/", "")} ${version} (${license})\n\n${text}`.trim());
  }
  return `${parts.join("\n\n----\n\n")}\n`;
}
