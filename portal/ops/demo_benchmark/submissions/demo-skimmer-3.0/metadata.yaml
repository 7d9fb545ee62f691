system_name: Demo Skimmer
version: "3.0"
model: Imaginary Small
effort: low
environment_mode: local-emulator
model_cost: [0.18, 0.22, 0.15]  # dollars, one for each run
warehouse_cost: [0.02, 0.03, 0.01]
notes: An invented system that is quick, cheap and trusts the documentation.
