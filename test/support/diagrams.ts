/** Diagrams as agents write them, one of each kind that is drawn. */
export const DIAGRAMS = {
  flowchart: `flowchart LR
  %% The happy path
  user([Person]) -->|signs in| api["API<br/>gateway"]
  api --> check{Token valid?}
  check -- yes --> db[(Postgres)]
  check -. no .-> deny[/"401 #quot;Denied#quot;"/]
  subgraph store [Storage & cache]
    direction TB
    db --o cache["<b>Redis</b>: List<T>"]:::hot
  end
  classDef hot fill:#f9f,stroke:#333
  class db hot
  style deny fill:#ffe0e0`,
  sequence: `sequenceDiagram
  autonumber
  actor U as User
  participant S as Server
  U->>+S: POST /login
  alt the password is right
    S-->>U: 200 Promise<Session>
  else it isn't
    S--xU: 401
  end
  rect rgb(230, 240, 255)
    Note over U,S: Retries wait 2 s
  end
  deactivate S`,
  state: `stateDiagram-v2
  state "Waiting for review" as review
  state fork <<choice>>
  [*] --> Draft
  Draft --> review: submit
  review --> fork
  fork --> Merged: approved
  note right of Draft
    Only the author sees it
  end note
  Merged --> [*]`,
  class: `classDiagram
  class Store~T~ {
    <<interface>>
    +List~T~ items
    +get(id: string) Promise~T~
  }
  Store <|.. Cart : implements
  Cart "1" o-- "many" Line
  note for Cart "Kept for 30 days"`,
  er: `erDiagram
  CUSTOMER ||--o{ ORDER : places
  ORDER }o..|| SHOP : "is from"
  ORDER {
    uuid id PK "never reused"
    varchar(20) status
  }`,
  gantt: `gantt
  title Rollout
  dateFormat YYYY-MM-DD
  section Build
  Write the migration :done, a1, 2026-01-05, 3d
  Backfill :after a1, 5d`,
  pie: `pie title Time by step
  "Build" : 42.5
  "Test" : 130`,
  gitGraph: `gitGraph
  commit id: "init"
  branch feature
  checkout feature
  commit tag: "v1" type: HIGHLIGHT
  checkout main
  merge feature`,
  mindmap: `mindmap
  root((Release))
    Docs
      a[Upgrade guide]
    Tests`,
  timeline: `timeline
  title Phases
  section First
  Week 1 : Design : Review
  Week 2 : Build`,
};

export const inFence = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;

export const ALERTS = ["NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"]
  .map((kind) => `> [!${kind}]\n> Back up the **database** first.`)
  .join("\n\n");
