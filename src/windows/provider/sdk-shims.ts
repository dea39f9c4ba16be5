// The build puts this in place of the SDK's `_shims` module. The original pulls in a JSON Schema validator, a third
// of the SDK's size, which only checks elicitation replies. The provider never elicits.

export const process = globalThis.process;

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("This build of the MCP SDK has no JSON Schema validator.");
  }
}
