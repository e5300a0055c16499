const icons = Object.fromEntries([32, 48, 128].map((size) => [size, `icons/${size}.png`]));

const common = {
  manifest_version: 3,
  name: "plyprint",
  description: "Style matches and human move odds on lichess.org, from your plyprint server",
  icons,
  action: { default_title: "plyprint options", default_icon: icons },
  options_ui: { page: "options.html", open_in_tab: true },
  content_scripts: [{ matches: ["https://lichess.org/*"], js: ["content.js"], css: ["page.css"] }],
  permissions: ["storage", "identity"],
  host_permissions: ["http://127.0.0.1/*"],
  // Of these, the options page asks for the one host that the user enters.
  optional_host_permissions: ["https://*/*", "http://localhost/*"],
  // Firefox's default policy would turn a loopback server's http: and ws: into https: and wss:.
  content_security_policy: { extension_pages: "script-src 'self'; object-src 'self'" },
};

export const manifests = (version) => ({
  chrome: { ...common, version, minimum_chrome_version: "123", background: { service_worker: "background.js" } },
  firefox: {
    ...common,
    version,
    background: { scripts: ["background.js"] },
    browser_specific_settings: {
      gecko: {
        id: "{7c0b6f0e-52d1-4b7a-9d3e-6a1f8e4c2b90}",
        strict_min_version: "140.0",
        // The server is told the Lichess name, and which game or profile is open.
        data_collection_permissions: { required: ["personallyIdentifyingInfo", "browsingActivity"] },
      },
      gecko_android: { strict_min_version: "142.0" },
    },
  },
});
