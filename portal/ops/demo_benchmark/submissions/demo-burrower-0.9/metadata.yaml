system_name: Demo Burrower
version: "0.9"
model: Imaginary Large
effort: medium
environment_mode: local-emulator
model_cost: [2.9, 0.95, 2.2]  # dollars, one for each run
warehouse_cost: [1.4, 0.2, 1.05]
notes: An invented system that lives in the warehouse and has good and bad days.
