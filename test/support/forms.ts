const FINDINGS = [
  ["high", "SQL is built from the search box", "src/search.ts:41 joins the query with user input."],
  ["high", "Session token is logged", "src/auth.ts:88 writes the whole header."],
  ["medium", "Retry loop has no limit", "A dead upstream keeps a worker busy for ever."],
  ["medium", "Cache key ignores the locale"],
  ["low", "Unused import in the router"],
  ["low", "Typo in an error message"],
];

const PLAN = `## Move sessions out of process memory

Sessions are lost on each deploy, because \`src/sessions.ts:3\` keeps them in a map.

- [x] Add a \`sessions\` table
- [ ] Read and write through it
- [ ] Expire rows after 30 days

\`\`\`diff
@@ src/sessions.ts @@
-const sessions = new Map<string, Session>();
+const sessions = db.table<Session>("sessions");
 export const find = (id) => sessions.get(id);
\`\`\`

| Store | Lookup | New service |
| --- | --: | --- |
| Postgres | 2 ms | no |
| Redis | 0.3 ms | yes |
`;

const STEPS = [
  "Add a `sessions` table with an index on `expires_at`",
  "Write each new session to **both** stores in src/sessions.ts:7",
  "Read from the table, and fall back to the map",
  "Drop the old index",
  "Delete the map and its `*.snapshot` files",
];

/** A plan of 150 lines, in which each step's line is unique. */
export const LONG_PLAN = [
  "# Move sessions to Postgres",
  "",
  "Sessions are lost on each deploy, because `src/sessions.ts:3` keeps them in a map.",
  "",
  ...Array.from({ length: 18 }, (_, phase) => [
    `## Service ${phase + 1}`,
    "",
    ...STEPS.map((step, at) => `${phase * STEPS.length + at + 1}. ${step}`),
    "",
  ]).flat(),
  "No step needs downtime.",
  "Each can be undone.",
].join("\n");

export const DIFF = `The sessions move to the database.

\`\`\`diff
diff --git a/src/sessions.ts b/src/sessions.ts
--- a/src/sessions.ts
+++ b/src/sessions.ts
@@ -1,5 +1,6 @@
 import type { Session } from "./types";
+import { db } from "./db";
 
-const sessions = new Map<string, Session>();
+const sessions = db.table<Session>("sessions"); // expires after 30 days
 
 export const find = (id) => sessions.get(id);
diff --git a/db/004.sql b/db/004.sql
--- /dev/null
+++ b/db/004.sql
@@ -0,0 +1,2 @@
+CREATE TABLE sessions (id text PRIMARY KEY, expires_at timestamp);
+CREATE INDEX ON sessions (expires_at);
\`\`\`
`;

/** One of each kind of form, for the accessibility tests and the screenshots. */
export const FORMS = {
  text: { question: "Which port should the dev server use?" },
  plan: {
    question: "Where should sessions live?",
    context: PLAN,
    options: [
      { label: "Redis", description: "Faster, but one more service to run." },
      { label: "Postgres", description: "Already deployed and backed up.", recommended: true },
    ],
  },
  findings: {
    question: "Which findings should I fix?",
    multi_select: true,
    options: FINDINGS.map(([group, label, description]) => ({ group, label, description })),
  },
  several: {
    questions: [
      { id: "db", header: "Database", question: "Which database?", options: ["Postgres", "SQLite"] },
      { id: "name", header: "Name", question: "What is the service called?" },
      { id: "checks", header: "Checks", question: "Which checks?", options: ["Lint", "Types"], multi_select: true },
    ],
  },
  diff: { question: "Commit this to `main`?", context: DIFF, options: ["Commit", "Not yet"] },
  preview: {
    question: "How should the limit be set?",
    options: [
      { label: "A setting", description: "Read in src/config.ts:12", preview: '```json\n{ "retries": 3 }\n```' },
      { label: "A flag", description: "Given on *each* run", preview: "```sh\nsync --retries 3\n```" },
    ],
  },
  confirm: {
    question: "Drop the staging database?",
    context: "This deletes **14 tables**.",
    confirm_text: "drop staging",
  },
};
