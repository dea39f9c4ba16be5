const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** The editor names its theme on the page's body. A phone follows its system. */
export function isDarkTheme(): boolean {
  const kind = document.body.dataset.vscodeThemeKind;
  return kind === undefined ? systemIsDark.matches : !kind.endsWith("light");
}

export function onThemeChange(listener: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(listener);
  observer.observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
  signal.addEventListener("abort", () => observer.disconnect());
  systemIsDark.addEventListener("change", listener, { signal });
}
