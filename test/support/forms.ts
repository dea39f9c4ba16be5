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
  confirm: {
    question: "Drop the staging database?",
    context: "This deletes **14 tables**.",
    confirm_text: "drop staging",
  },
};
