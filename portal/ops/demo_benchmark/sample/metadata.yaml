system_name: Sample Surveyor
version: "1.0"
model: Imaginary Medium
effort: medium
environment_mode: local-emulator
model_cost: [1.6, 1.75, 1.4]  # dollars, one for each run
warehouse_cost: [0.3, 0.35, 0.25]
notes: Three spare books to try an upload with.
