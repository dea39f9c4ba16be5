/** A content policy must allow this: the toolkit probes for adopted style sheets with an empty style element. */
export const EMPTY_STYLE_HASH = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='";
