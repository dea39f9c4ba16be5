import * as z from "zod";
import { subagentFields } from "../../hook-format";

export const permissionRequest = z.object({
  cwd: z.string(),
  transcript_path: z.string().optional(),
  ...subagentFields,
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(z.unknown()).nullish(),
});
export type PermissionRequest = z.infer<typeof permissionRequest>;
