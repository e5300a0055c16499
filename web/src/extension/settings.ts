export const DEFAULT_SERVER = "http://127.0.0.1:8765";

export interface Settings {
  version: 1;
  server: string;
  /** A session is only ever sent to the server that gave it. */
  session: { server: string; token: string; name: string } | null;
  /** The Lichess user last seen logged in: a loopback server takes the options page's word for it. */
  lastViewer: string | null;
  gameCollapsed: boolean;
  profileCollapsed: boolean;
  arrows: boolean;
}

const DEFAULTS: Settings = {
  version: 1,
  server: DEFAULT_SERVER,
  session: null,
  lastViewer: null,
  gameCollapsed: false,
  profileCollapsed: false,
  arrows: true,
};

export async function loadSettings(): Promise<Settings> {
  const settings = await chrome.storage.local.get<Settings>(DEFAULTS);
  return settings.session?.server === settings.server ? settings : { ...settings, session: null };
}

export const saveSettings = (changes: Partial<Settings>) =>
  chrome.storage.local.set({ ...changes, version: DEFAULTS.version });

/** Whatever came from the server is void once this changes. */
export const connectionKey = ({ server, session }: Settings) => `${server} ${session?.token}`;

export const isLoopback = (address: string) => ["127.0.0.1", "localhost"].includes(new URL(address).hostname);

/** Firefox takes no port in a match pattern. */
export function permissionFor(server: string) {
  const { protocol, hostname } = new URL(server);
  return { origins: [`${protocol}//${hostname}/*`] };
}

/** The origin of an address as people type or paste it. Throws an error meant for the user. */
export function parseServer(typed: string): string {
  const text = typed.trim() || DEFAULT_SERVER;
  const scheme = text.includes("://") ? "" : /^(localhost|127\.0\.0\.1)([:/]|$)/i.test(text) ? "http://" : "https://";
  const url = URL.canParse(scheme + text) ? new URL(scheme + text) : null;
  if (!url || !["http:", "https:"].includes(url.protocol) || !/^[\w.:[\]-]+$/.test(url.hostname)) {
    throw new Error(`That is not a web address. It should look like ${DEFAULT_SERVER} or https://chess.example.org.`);
  }
  if (url.username || url.password) throw new Error("Leave the name and password out of the address.");
  if (/(^|\.)lichess\.org$/.test(url.hostname)) throw new Error("Enter your plyprint server's address, not Lichess's.");
  if (url.protocol === "http:" && !isLoopback(url.origin)) {
    throw new Error(
      "Only 127.0.0.1 and localhost may use http://. Any other server needs https://, to protect your sign-in.",
    );
  }
  return url.origin;
}
