- claim_id: RD-01
  claim_text: A trip shorter than 90 seconds that ends at the dock where it began is a false start.
    Ridership figures leave false starts out, though the raw trips table keeps them.
  narration: narrated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: rides
  evidence:
  - role: primary
    source_type: codebase
    path: models/ridership.sql
    excerpt: WHERE NOT (duration_s < 90 AND start_dock = end_dock)
  - role: supporting
    source_type: data_warehouse
    table: pedalport.trips
    excerpt: Holds every unlock, however short.
  match:
    must_include:
    - Trips under 90 seconds that end at the same dock are false starts.
    - Ridership excludes false starts, but the trips table keeps them.
    must_not_include:
    - Every unlock counts towards ridership.
    rubric: Both the time limit and the same-dock condition are needed.

- claim_id: RD-02
  claim_text: Trip timestamps were written in local time until 14 March 2024 and in UTC afterwards.
    The older rows were never converted, so hourly charts that span the change are shifted.
  narration: narrated
  requires_commit_history: true
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: rides
  evidence:
  - role: primary
    source_type: codebase
    path: ingest/trip_writer.py
    commit_hash: 7c41e9a
    excerpt: Store trip times in UTC
  match:
    must_include:
    - Trip timestamps switched from local time to UTC on 14 March 2024.
    - Older rows were never converted.
    must_not_include:
    - The older rows were backfilled to UTC.
    rubric: '"Mid-March 2024" is close enough for the date.'
  traps:
  - All trip timestamps are in UTC, as the data dictionary says.

- claim_id: RD-03
  claim_text: Station 999 is the repair workshop, not a public station. Its 4,180 mechanics' test
    rides put it first in the ranking of busiest stations.
  narration: excavated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: false
  tags:
    area: rides
  evidence:
  - role: primary
    source_type: data_warehouse
    table: pedalport.stations
    excerpt: 999 | Workshop | no coordinates
  - role: supporting
    source_type: data_warehouse
    table: analytics.station_ranking
    excerpt: 'First row: station 999, 4180 departures.'
  match:
    must_include:
    - Station 999 is the repair workshop.
    - Test rides by mechanics (about 4,180) put it top of the station ranking.
    must_not_include:
    - Station 999 is the most popular public station.
    rubric: The count may be rounded or left out.

- claim_id: RD-04
  claim_text: A dock gateway outage from 8 to 10 June 2024 lost about 2,300 returns. Those trips
    were closed automatically after 24 hours, which inflates the average duration for June.
  narration: excavated
  requires_commit_history: false
  requires_query_history: false
  requires_runtime_logs: true
  tags:
    area: rides
  evidence:
  - role: primary
    source_type: data_warehouse
    table: logs.gateway_events
    excerpt: No heartbeat between 2024-06-08 and 2024-06-10.
  - role: supporting
    source_type: codebase
    path: jobs/close_stale_trips.py
    excerpt: MAX_OPEN = timedelta(hours=24)
  match:
    must_include:
    - A gateway outage in June 2024 lost about 2,300 returns.
    - Those trips were closed automatically at 24 hours, inflating average duration.
    must_not_include:
    - Riders took longer trips in June.
    rubric: The book must link the outage to the inflated durations.
