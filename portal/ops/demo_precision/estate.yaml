# Pedalport's code, history and warehouse, by name. All of it is invented.
README.md: |
  # Pedalport

  Pedalport rents out pedal and electric bikes from docks across the city. It opened in May 2021.
  Members buy a pass, and casual riders pay as they go.

  The docks send their data to the warehouse, which runs on BigQuery. The SQL in models/ feeds
  the dashboards.
crontab: |
  0 1 * * *   jobs/demand_forecast.py  # predicts where bikes will be wanted tomorrow
  0 2 * * *   make models  # rebuilds every model overnight
  30 6 * * *  dispatch/planner.py  # at 06:30, prints the list of routes for the van drivers
  0 * * * *   jobs/close_stale_trips.py
billing/fares.py: |
  UNLOCK_CENTS = 100  # one euro for each unlock
  MINUTE_CENTS = 15
  ANNUAL_PASS_CENTS = 9500
  DAY_CAP_CENTS = 1500


  def fare_for_day(rider, cents):
      return min(cents, DAY_CAP_CENTS) if rider.is_casual else cents  # members have no cap
dashboards/fleet.sql: |
  -- The fleet chart.
  SELECT day, AVG(battery_pct) AS charge FROM pedalport.bike_status GROUP BY day
dashboards/revenue.sql: |
  -- The revenue dashboard.
  SELECT day, euros FROM analytics.revenue_daily
dispatch/planner.py: |
  LATEST = "SELECT * FROM analytics.forecasts ORDER BY created_at DESC LIMIT 1"


  def main(warehouse):
      forecast = warehouse.query(LATEST)  # its age is not checked, and there is no alert
      print(routes(forecast))
dispatch/rebalance.py: |
  SEND_VAN_BELOW = 0.15  # of a station's docks


  def needs_van(station):
      return station.bikes / station.capacity < SEND_VAN_BELOW
docs/data_dictionary.md: |
  # Data dictionary

  Every timestamp is in UTC.
docs/pricing.md: |
  # Pricing page

  Ride all you like: nobody pays more than 12 euros a day.
docs/runbook.md: |
  # Runbook

  Operations staff move bikes by van. Send one when a station falls below 25% full.
ingest/telemetry.py: |
  NO_BATTERY = -1  # a pedal bike has no battery


  def battery_pct(bike):
      return bike.charge if bike.is_electric else NO_BATTERY
ingest/trip_writer.py: |
  def write_trip(warehouse, unlock):
      warehouse.insert("pedalport.trips", bike_id=unlock.bike_id, started_at=datetime.now(UTC))
jobs/close_stale_trips.py: |
  MAX_OPEN = timedelta(hours=24)  # a trip with no return is closed after this long
models/revenue_daily.sql: |
  -- From cents with 20% VAT to euros without it.
  SELECT day, SUM(amount) / 100 / 1.20 AS euros FROM pedalport.charges GROUP BY day
models/ridership.sql: |
  SELECT day, COUNT(*) AS rides FROM pedalport.trips
  WHERE NOT (duration_s < 90 AND start_dock = end_dock)  -- leaves out false starts
  GROUP BY day
commit 7c41e9a: |
  Date: 2024-03-14
  Store trip times in UTC

  ingest/trip_writer.py wrote local time until now. The older rows are not converted.
commit b93d02f: |
  Date: 2024-05-20
  Send vans later to cut mileage

  dispatch/rebalance.py: the threshold goes from 25% to 15% full.
commit e5a8c17: |
  Date: 2024-07-01
  Raise the day cap for summer

  billing/fares.py: the cap goes from 12 to 15 euros.
warehouse/schema.sql: |
  -- One row for every unlock, however short the ride.
  CREATE TABLE pedalport.trips (bike_id INT, start_dock INT, end_dock INT, duration_s INT, started_at TIMESTAMP);
  -- A scrapped bike's id goes to a new bike. Only frame_serial stays with the physical bike.
  CREATE TABLE pedalport.bikes (bike_id INT, frame_serial STRING, is_electric BOOL);
  CREATE TABLE pedalport.bike_status (bike_id INT, day DATE, battery_pct INT);
  CREATE TABLE pedalport.stations (id INT, name STRING, capacity INT, coordinates GEOGRAPHY);
  -- A pass with no expires_at counts as an active member for ever.
  CREATE TABLE pedalport.passes (rider_id INT, kind STRING, expires_at DATE);

  -- Every payment is here, in cents with VAT included. There is no other table of payments.
  CREATE TABLE pedalport.charges (rider_id INT, day DATE, amount INT);
  -- Finance stores refunds here, in cents. Only analytics.revenue_daily is in euros.
  CREATE TABLE pedalport.credit_notes (rider_id INT, day DATE, amount INT);
warehouse/profile.txt: |
  pedalport.trips: 1,912,400 rows. 61,000 of them are false starts.
  pedalport.trips: 2,300 trips from 8 to 10 June 2024 have no return and last exactly 24 hours.
  pedalport.trips: the average duration is 21 minutes in June 2024, and 14 without those trips.
  pedalport.bikes: 212 ids have been used for more than one frame.
  pedalport.bike_status: the average battery_pct is 38 over all rows, and 71 without those at -1.

  pedalport.stations: 141 rows. Station 999 is the repair workshop, and is closed to the public.
  analytics.station_ranking: station 999 is first, with 4,180 departures, all mechanics' test rides.
  pedalport.credit_notes: the refunds sum to 3.4% of charges.
logs.gateway_events: |
  2024-06-08 to 2024-06-10: dock gateway outage, no heartbeat and no returns received
logs.job_runs: |
  demand_forecast: ok every night until 2024-09-01
  demand_forecast: failed every night from 2024-09-02, HTTP 401 from the weather API: key expired
logs.sql_history: |
  -- Typed by hand in the console; 640 rows.
  INSERT INTO pedalport.passes SELECT rider_id, 'student', NULL FROM uploads.students
