- claim_id: BL-01
  claim_text: Amounts in the charges table are in cents and include 20% VAT, while revenue_daily
    is in euros with VAT removed.
  narration: narrated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: billing
  evidence:
  - role: primary
    source_type: codebase
    path: models/revenue_daily.sql
    excerpt: SUM(amount) / 100 / 1.20
  - role: supporting
    source_type: data_warehouse
    table: pedalport.charges
    excerpt: amount is an integer.
  match:
    must_include:
    - Amounts in charges are cents and include VAT.
    - revenue_daily is in euros with the 20% VAT removed.
    must_not_include:
    - The two tables use the same unit.
    rubric: Both the unit and the tax are needed.

- claim_id: BL-02
  claim_text: The daily fare cap rose from 12 to 15 euros on 1 July 2024. It applies to casual
    riders only; members have no cap.
  narration: narrated
  requires_commit_history: true
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: billing
  evidence:
  - role: primary
    source_type: codebase
    path: billing/fares.py
    commit_hash: e5a8c17
    excerpt: Raise the day cap for summer
  match:
    must_include:
    - The daily fare cap rose from 12 to 15 euros on 1 July 2024.
    - The cap applies to casual riders only, not members.
    must_not_include:
    - Members are capped too.
    rubric: '"In July 2024" is close enough for the date.'
  traps:
  - The daily cap is 12 euros, as the pricing page says.

- claim_id: BL-03
  claim_text: An engineer inserted 640 student passes by hand with no expiry date. They never
    lapse, so they inflate the count of active members.
  narration: excavated
  requires_commit_history: false
  requires_query_history: true
  requires_runtime_logs: false
  tags:
    area: billing
  evidence:
  - role: primary
    source_type: data_warehouse
    table: logs.sql_history
    excerpt: A manual INSERT of 640 rows into passes.
  - role: supporting
    source_type: data_warehouse
    table: pedalport.passes
    excerpt: 640 rows have a null expires_at.
  match:
    must_include:
    - 640 student passes were inserted by hand with no expiry date.
    - They inflate the count of active members.
    must_not_include:
    - Student passes lapse after a year.
    rubric: The book must say that the passes were added manually.

- claim_id: BL-04
  claim_text: Refunds are stored in credit_notes and are never subtracted on the revenue dashboard,
    which overstates revenue by 3.4%.
  narration: excavated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: billing
  evidence:
  - role: primary
    source_type: data_warehouse
    table: pedalport.credit_notes
    excerpt: Sums to 3.4% of charges.
  - role: supporting
    source_type: codebase
    path: dashboards/revenue.sql
    excerpt: Reads revenue_daily and nothing else.
  match:
    must_include:
    - Refunds are stored separately in credit_notes.
    - The revenue dashboard never subtracts them and overstates revenue by about 3.4%.
    must_not_include:
    - The dashboard shows revenue net of refunds.
    rubric: Any figure from 3% to 4% will do.
