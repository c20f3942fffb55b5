"""A synthetic catalog that is hard to show: long ids, twelve runs in three arms, and 60 labels."""

import random

ARMS = {"lr00": 1.7, "lr05": 1.2, "lr10": 0.4}
RUNS = [f"topics-roberta-{arm}-seed-{seed}-finetuned" for arm in ARMS for seed in range(1, 5)]
IMPORTS = ["intents-strong", "intents-weak"]
FILLERS = [f"older-{number:02}" for number in range(45)]


def fill(workspace):
    """Add `RUNS`, `IMPORTS`, a partly reviewed run `half`, and enough `FILLERS` for two pages."""
    for seed, id in enumerate(RUNS):
        arm = id.split("-")[2]
        protocol = {"decision_model": f"synthetic-roberta-large-{arm}"}
        run = workspace.write_run(id, count=350, skill=ARMS[arm], seed=seed, protocol=protocol)
        title = f"Synthetic topics, with a learning rate of {arm} and a rather long title"
        workspace.add(id, run, title=title, tags=["sweep", arm])
    workspace.add("half", workspace.write_run("half", count=350, modes=["reject_half"]))
    for id, accuracy in zip(IMPORTS, (0.8, 0.6), strict=True):
        file = workspace.write(f"{id}.csv", predictions(60, 1800, accuracy))
        workspace.api.import_predictions(file, id=id, title=f"Synthetic {id}", tags=["intents"])
    file = workspace.write("older.csv", predictions(3, 30, 0.7))
    for id in FILLERS:
        workspace.api.import_predictions(file, id=id, title=id)


def predictions(labels, rows, accuracy):
    """A CSV file whose mistakes mostly fall on a neighbouring label."""
    chance = random.Random(accuracy)
    lines = ["id,gold,label,confidence,channel"]
    for row in range(rows):
        gold = row % labels
        answer = gold
        if chance.random() > accuracy:
            answer = (gold + chance.choice([1, 1, 2, chance.randrange(labels)])) % labels
        names = [f"card_payment_question_{number:03}" for number in (gold, answer)]
        confidence = chance.uniform(0.6 if answer == gold else 0.4, 1)
        channel = chance.choice(["chat", "mail"])
        lines.append(f"row-{row},{','.join(names)},{confidence:.2f},{channel}")
    return "\n".join(lines) + "\n"
