import { useEffect, useState } from "preact/hooks";
import { loadSettings, type Settings } from "./settings";

/** The stored settings, kept current. Undefined until they are loaded. */
export function useSettings(): Settings | undefined {
  const [settings, setSettings] = useState<Settings>();
  useEffect(() => {
    const load = () => void loadSettings().then(setSettings);
    chrome.storage.onChanged.addListener(load);
    load();
    return () => chrome.storage.onChanged.removeListener(load);
  }, []);
  return settings;
}
