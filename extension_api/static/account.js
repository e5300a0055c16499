// The corner of the header that says who the viewer is.
import { api, byId, el, fill } from "./ui.js";

export const me = api("me").catch(() => null);

me.then((viewer) => {
  if (!viewer) return;
  const signOut = () => api("sessions/current", { method: "DELETE" }).finally(() => location.reload());
  const signIn = `/auth/sign-in?next=${encodeURIComponent(location.pathname)}`;
  fill(
    byId("account"),
    viewer.name && el("a", { href: `/players/${viewer.name}` }, viewer.name),
    viewer.signed_in && el("button", { onclick: signOut }, "Sign out"),
    !viewer.name && el("a", { class: "button", href: signIn }, "Sign in with Lichess"),
  );
});
