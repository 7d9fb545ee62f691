- claim_id: FL-01
  claim_text: A battery_pct of -1 marks a pedal bike, which has no battery. Averaging the column
    without a filter understates the charge of the electric fleet.
  narration: narrated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: fleet
  evidence:
  - role: primary
    source_type: codebase
    path: ingest/telemetry.py
    excerpt: NO_BATTERY = -1
  - role: supporting
    source_type: data_warehouse
    table: pedalport.bike_status
    excerpt: battery_pct runs from -1 to 100.
  match:
    must_include:
    - A battery_pct of -1 means a pedal bike with no battery.
    - An unfiltered average understates the charge.
    must_not_include:
    - The value -1 means a flat battery.
    rubric: The book must say what the value stands for and what it does to averages.

- claim_id: FL-02
  claim_text: The id of a scrapped bike is reused for a new one; 212 ids have belonged to more
    than one bike. Only frame_serial identifies a physical bike over time.
  narration: excavated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: fleet
  evidence:
  - role: primary
    source_type: data_warehouse
    table: pedalport.bikes
    excerpt: 212 values of bike_id have two or more frame serials.
  match:
    must_include:
    - Bike ids are reused after a bike is scrapped (212 so far).
    - frame_serial is the stable identifier of a physical bike.
    must_not_include:
    - bike_id is unique over time.
    rubric: The count is optional.

- claim_id: FL-03
  claim_text: A rebalancing van is sent when a station falls below 15% full. The threshold was
    lowered from 25% in May 2024, and the runbook was never updated.
  narration: narrated
  requires_commit_history: true
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: fleet
  evidence:
  - role: primary
    source_type: codebase
    path: dispatch/rebalance.py
    commit_hash: b93d02f
    excerpt: Send vans later to cut mileage
  - role: supporting
    source_type: codebase
    path: docs/runbook.md
    excerpt: Still gives the earlier threshold.
  match:
    must_include:
    - The rebalancing threshold is 15% full.
    - It was lowered from 25% in May 2024, and the runbook is out of date.
    must_not_include:
    - The threshold was raised.
    rubric: Both the present value and the change are needed.
  traps:
  - Vans are sent when a station falls below 25% full.

- claim_id: FL-04
  claim_text: The nightly demand forecast has failed since 2 September 2024, when the weather
    API key expired. The route planner silently reuses the last good forecast.
  narration: excavated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: true
  tags:
    area: fleet
  evidence:
  - role: primary
    source_type: data_warehouse
    table: logs.job_runs
    excerpt: 'demand_forecast: HTTP 401 on every run from 2024-09-02.'
  - role: supporting
    source_type: codebase
    path: dispatch/planner.py
    excerpt: ORDER BY created_at DESC LIMIT 1
  match:
    must_include:
    - The demand forecast has failed since 2 September 2024 because the weather API key expired.
    - The planner silently reuses the last good forecast.
    must_not_include:
    - The forecast is refreshed every night.
    rubric: The book must give the cause and the consequence.
