system_name: Demo Archivist
version: "2.1"
model: Imaginary Large
effort: high
environment_mode: local-emulator
model_cost: [4.1, 3.85, 4.6]  # dollars, one for each run
warehouse_cost: [0.62, 0.55, 0.71]
notes: An invented system that reads everything, slowly.
