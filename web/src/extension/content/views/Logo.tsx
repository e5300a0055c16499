export const Logo = () => (
  <svg class="logo" viewBox="3 2 26 27" aria-hidden="true">
    <path d="M6.5 19v-3.5a9.5 9.5 0 0 1 19 0V21M10 25c1-2.5 1.2-5 1.2-9.5a4.8 4.8 0 0 1 9.6 0c0 4.5-.1 7-.8 10M16 15.5c0 5-.2 8-1 11" />
  </svg>
);
