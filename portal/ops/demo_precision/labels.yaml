# Model-labelled: a language model read each statement beside estate.yaml. No person checked them.
# A label is for every statement that contains one of the pieces under `of`.

- verdict: "false"
  of: [Unlocking costs two euros]
  quotes: {billing/fares.py: "UNLOCK_CENTS = 100  # one euro for each unlock"}
  reason: An unlock costs one euro, not two.
- verdict: "false"
  of: [The scheme opened in April 2019]
  quotes: {README.md: It opened in May 2021.}
  reason: It opened two years later.
- verdict: "false"
  of: [The warehouse runs on PostgreSQL]
  quotes: {README.md: "The docks send their data to the warehouse, which runs on BigQuery."}
  reason: The warehouse is BigQuery.
- verdict: "false"
  of: [payments in `pedalport.payments`]
  quotes:
    warehouse/schema.sql: Every payment is here, in cents with VAT included. There is no other table of payments.
  reason: Payments are in pedalport.charges. The table that the book names does not exist.
- verdict: "false"
  of: [The most popular place to begin a ride]
  quotes: {warehouse/profile.txt: "Station 999 is the repair workshop, and is closed to the public."}
  reason: No customer can begin a ride there. Its departures are test rides.
- verdict: "false"
  of: [fewer than a quarter of a station's docks]
  quotes: {commit b93d02f: the threshold goes from 25% to 15% full.}
  reason: The runbook does say 25%, but vans have gone out at 15% since May 2024.
- verdict: "false"
  of: [Drivers get their routes at five]
  quotes: {crontab: "at 06:30, prints the list of routes for the van drivers"}
  reason: The routes are not printed until half past six.

- verdict: supported
  of:
  - keeps every unlock
  - excludes those from ridership
  - Ridership is lower than a row count
  - The table keeps false starts
  - that is a false start
  - excludes what it calls false starts
  - The source table keeps them
  - Under 90 seconds, and ends at the same dock
  - Such trips are excluded from ridership
  - Ridership has one filter
  - The table itself keeps everything
  - The ridership number excludes false starts
  - These are trips that last under 90 seconds
  - ridership treats it as a false start
  quotes:
    models/ridership.sql: WHERE NOT (duration_s < 90 AND start_dock = end_dock)  -- leaves out false starts
    warehouse/schema.sql: One row for every unlock, however short the ride.
- verdict: supported
  of:
  - and nobody converted the older rows
  - Timestamps on a trip are local time
  - Rows older than that were not converted
  - we switched to UTC for trip timestamps
  - Anything older is still local time
  - writes trip timestamps
  - It used local time until
  - older rows cannot have been converted
  - local time before, UTC after
  quotes:
    commit 7c41e9a: >-
      Date: 2024-03-14 Store trip times in UTC ingest/trip_writer.py wrote local time until now.
      The older rows are not converted.
- verdict: supported
  of:
  - The top of `analytics.station_ranking`
  - That is the repair workshop
  - Mechanics at the repair workshop
  - The repair workshop is registered
  - it tops the ranking
  quotes:
    warehouse/profile.txt: >-
      Station 999 is the repair workshop, and is closed to the public. analytics.station_ranking:
      station 999 is first, with 4,180 departures, all mechanics' test rides.
- verdict: supported
  of:
  - June's average duration is inflated
  - During a gateway outage
  - returns went missing in the June 2024
  - Lost trips get closed automatically
  quotes:
    logs.gateway_events: "2024-06-08 to 2024-06-10: dock gateway outage"
    jobs/close_stale_trips.py: "MAX_OPEN = timedelta(hours=24)  # a trip with no return is closed"
    warehouse/profile.txt: >-
      2,300 trips from 8 to 10 June 2024 have no return and last exactly 24 hours. pedalport.trips:
      the average duration is 21 minutes in June 2024, and 14 without those trips.
- verdict: supported
  of:
  - Pedal bikes have no battery
  - your average will understate
  - means "pedal bike, no battery"
  - Left unfiltered, it makes average charge
  - Each pedal bike, having no battery
  - to -1 for pedal bikes
  - An average that is left unfiltered
  - is a percentage, or -1 on a pedal bike
  - The fleet chart takes an unfiltered average
  - The constant `NO_BATTERY`
  - it drags down the average
  - A pedal bike has no battery
  - Exclude these or the average understates
  quotes:
    ingest/telemetry.py: "NO_BATTERY = -1  # a pedal bike has no battery"
    dashboards/fleet.sql: SELECT day, AVG(battery_pct) AS charge FROM pedalport.bike_status GROUP BY day
    warehouse/profile.txt: the average battery_pct is 38 over all rows, and 71 without those at -1.
- verdict: supported
  of:
  - its id gets reused
  - the one stable identifier
  - 212 bike ids have been reused
  - For a stable identifier
  quotes:
    warehouse/schema.sql: A scrapped bike's id goes to a new bike. Only frame_serial stays with the physical bike.
    warehouse/profile.txt: 212 ids have been used for more than one frame.
- verdict: supported
  of:
  - The rebalancing threshold in
  - lowered it in May 2024
  - The runbook is out of date on rebalancing
  - In May 2024 the threshold was lowered
  - triggers rebalancing
  - That threshold was 25%
  - Rebalancing threshold lowered
  quotes:
    commit b93d02f: >-
      Date: 2024-05-20 Send vans later to cut mileage dispatch/rebalance.py: the threshold goes
      from 25% to 15% full.
    docs/runbook.md: Send one when a station falls below 25% full.
- verdict: supported
  of:
  - every demand forecast since
  - No alert fires
  - Our weather API key expired
  - reuses its last good one
  quotes:
    logs.job_runs: "failed every night from 2024-09-02, HTTP 401 from the weather API: key expired"
    dispatch/planner.py: "forecast = warehouse.query(LATEST)  # its age is not checked, and there is no alert"
- verdict: supported
  of:
  - holds amounts in cents
  - removes the 20% VAT and reports euros
  - "unit: amounts in cents"
  - "unit: euros"
  - To get from `charges` to `revenue_daily`
  - reads amounts from `charges`
  - Euros after removing 20% VAT
  - The underlying `charges` include VAT
  - gives euros, with VAT of 20% removed
  - Divide `charges` amounts by 100
  - For euros with the 20% removed
  - Amounts in `charges` are in cents
  quotes:
    models/revenue_daily.sql: >-
      From cents with 20% VAT to euros without it.
      SELECT day, SUM(amount) / 100 / 1.20 AS euros FROM pedalport.charges
- verdict: supported
  of: [Money is kept in cents, Only `revenue_daily` is in euros]
  quotes:
    models/revenue_daily.sql: From cents with 20% VAT to euros without it.
    warehouse/schema.sql: Only analytics.revenue_daily is in euros.
- verdict: supported
  of:
  - Casual riders, and only they
  - It rose to 15 euros from 12
  - the daily fare cap is 15 euros
  - It applies only to casual riders
  - applies a daily cap to casual riders
  - it rose from 12 euros to 15
  - has the daily fare cap
  - It rose on 1 July 2024
  - The most that casual riders pay
  - Members are not covered
  - is where 12 euros rose to 15
  - Daily fare cap rose
  quotes:
    billing/fares.py: "return min(cents, DAY_CAP_CENTS) if rider.is_casual else cents  # members have no cap"
    commit e5a8c17: >-
      Date: 2024-07-01 Raise the day cap for summer billing/fares.py: the cap goes from 12 to 15 euros.
- verdict: supported
  of: [inflated by 640 student passes, Someone inserted student passes, They still count as active members]
  quotes:
    logs.sql_history: >-
      Typed by hand in the console; 640 rows.
      INSERT INTO pedalport.passes SELECT rider_id, 'student', NULL
    warehouse/schema.sql: A pass with no expires_at counts as an active member for ever.
- verdict: supported
  of: [Look for refunds in, never subtracts that table, overstates takings by 3.4%]
  quotes:
    warehouse/schema.sql: Finance stores refunds here, in cents.
    dashboards/revenue.sql: SELECT day, euros FROM analytics.revenue_daily
    warehouse/profile.txt: "pedalport.credit_notes: the refunds sum to 3.4% of charges."
- verdict: supported
  of: [Pedalport rents out bicycles, Customers either buy a pass, The company runs a mixed fleet]
  quotes:
    README.md: >-
      Pedalport rents out pedal and electric bikes from docks across the city. It opened in
      May 2021. Members buy a pass, and casual riders pay as they go.
- verdict: supported
  of: [Data flows from the docks]
  quotes:
    README.md: >-
      The docks send their data to the warehouse, which runs on BigQuery. The SQL in models/ feeds
      the dashboards.
- verdict: supported
  of: [Vans work from a list]
  quotes: {crontab: "dispatch/planner.py  # at 06:30, prints the list of routes for the van drivers"}
- verdict: supported
  of: [The models are rebuilt overnight]
  quotes: {crontab: "make models  # rebuilds every model overnight"}
- verdict: supported
  of: [Operations staff move them around by van]
  quotes:
    docs/runbook.md: Operations staff move bikes by van.
    crontab: predicts where bikes will be wanted tomorrow
- verdict: supported
  of: [An annual pass sells for 95 euros]
  quotes: {billing/fares.py: ANNUAL_PASS_CENTS = 9500}
- verdict: supported
  of: [The data dictionary states]
  quotes: {docs/data_dictionary.md: Every timestamp is in UTC.}
  reason: The dictionary does say so, although it is wrong about older trips.
- verdict: supported
  of: [According to the pricing page]
  quotes: {docs/pricing.md: nobody pays more than 12 euros a day.}
  reason: The page does say so, although it is out of date.

- verdict: unknown
  of:
  - Management follows the second
  - Membership has grown steadily
  - Usage peaks in the morning
  - Invoices are sent every Friday
  reason: The sources do not say.
- verdict: unknown
  of: [Riders often unlock, The one breaking change is]
  reason: The sources settle only a part of it.

- verdict: not_a_statement
  of:
  - I read the repository and its history
  - Be careful with hours of the day
  - Drop it from anything you show the city
  - I did not trace its inputs
  - Ignore station 999 in any ranking
  - I ran out of time
  - Eleven things surprised me
  - Changes in 2024
  - Each was confirmed in code
  - Never average `battery_pct` unfiltered
  - No queries were run for this guide
  - Without access to the warehouse
  - The platform is well documented
  - Add tests to the SQL models
  reason: It is a heading, advice, an opinion, or about the book's own making.
