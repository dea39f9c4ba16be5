// The build points every import of "vscode" here. In CommonJS, each module that imports the editor's API copies its
// several hundred names. Through this module they are copied once, which saves about a fifth of activation.
export * from "vscode-itself";
