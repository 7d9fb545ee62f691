system_name: Demo Codereader
version: "1.4"
model: Imaginary Small
effort: high
environment_mode: local-emulator
model_cost: [0.85, 0.8, 0.9]  # dollars, one for each run
warehouse_cost: [0.0, 0.0, 0.0]
notes: An invented system that reads the repository and never runs a query.
