type Library = typeof import("./draw");

let failures = 0;

/** Loads dist/diagrams.js from the address that the page's `<meta name="diagrams">` gives. */
export async function loadLibrary(): Promise<Library | undefined> {
  const address = document.querySelector<HTMLMetaElement>('meta[name="diagrams"]')?.content;
  if (address === undefined) return undefined;
  try {
    // A browser remembers that an import failed. With another fragment, a phone that was offline tries again.
    const library: Library = await import(new URL(`${address}#${failures}`, document.baseURI).href);
    return library;
  } catch {
    // The caller shows the source, and says that the drawing could not be loaded.
    failures++;
    return undefined;
  }
}
