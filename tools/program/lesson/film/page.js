// Shows a film that the engine made: see film.h. It works out nothing about the database itself.
"use strict";

const film = JSON.parse(document.getElementById("film").textContent);
const MISSING = "nothing";

// `recoveryStep` is null while the power is on.
const state = {step: 0, luck: 0, recoveryStep: null};

function byId(id) {
    return document.getElementById(id);
}

function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

function currentCut() {
    return film.steps[state.step].cuts[state.luck];
}

function currentSteps() {
    return state.recoveryStep === null ? film.steps : film.parts[currentCut().steps];
}

function currentIndex() {
    return state.recoveryStep === null ? state.step : state.recoveryStep;
}

function holds(list, item) {
    return list.some((other) => JSON.stringify(other) === JSON.stringify(item));
}

// ---- Blocks and records ----

function describeEntries(block) {
    if (block.torn) {
        return "torn";
    }
    if (block.children) {
        return block.children
            .map((child, i) => (i < block.entries.length ? `≤${block.entries[i][0]}→${child}` : `rest→${child}`))
            .join(" ");
    }
    return block.entries.map(([key, value]) => `${key}=${value}`).join(" ") || "empty";
}

function drawBlock(block) {
    const title = block.torn ? `block ${block.number}` : `block ${block.number} @${block.stamp}`;
    const drawn = element("div", "block", element("b", "", title + (block.dirty ? " dirty" : "")), describeEntries(block));
    drawn.classList.toggle("shaded", Boolean(block.dirty));
    drawn.classList.toggle("torn", Boolean(block.torn));
    return drawn;
}

function describeUpdate(update) {
    return update.value === undefined ? `delete ${update.key}` : `put ${update.key}=${update.value}`;
}

function drawRecord(record) {
    const text = record.image ? `image of ${record.block} [${describeEntries(record.image)}]`
        : record.key ? describeUpdate(record) : record.kind;
    return element("div", "record", `${text} @${record.position}`);
}

// `before` is the same list a step earlier; what `durable` lacks is shaded.
function drawRow(items, draw, before, durable = items) {
    const row = element("div", "row");
    for (const item of items) {
        const drawn = draw(item);
        drawn.classList.toggle("changed", !holds(before, item));
        if (!holds(durable, item)) {
            drawn.classList.add("shaded");
        }
        row.append(drawn);
    }
    return items.length > 0 ? row : element("div", "empty", "nothing");
}

function drawBranch(blocks, number, before) {
    const block = blocks.find((candidate) => candidate.number === number);
    if (!block) {
        return element("div", "block torn", element("b", "", `block ${number}`), "not there");
    }
    const drawn = drawBlock(block);
    drawn.classList.toggle("changed", !holds(before, block));
    if (!block.children) {
        return drawn;
    }
    const children = block.children.map((child) => drawBranch(blocks, child, before));
    return element("div", "branch", drawn, element("div", "row", ...children));
}

function drawFiles(files, before, durable) {
    return [
        element("h3", "", `Database file: its header names the epoch @${files.epoch}`),
        drawRow(files.blocks, drawBlock, before.blocks, durable.blocks),
        element("h3", "", "Journal file"),
        drawRow(files.journal, drawRecord, before.journal, durable.journal),
    ];
}

function showScene(step, earlier) {
    const now = (panel) => film.parts[step.scene[panel]];
    const before = (panel) => film.parts[earlier.scene[panel]];
    const nothing = () => element("div", "empty", "nothing");
    byId("tree").replaceChildren(now("tree").length > 0 ? drawBranch(now("tree"), 1, before("tree")) : nothing());
    byId("pool").replaceChildren(drawRow(now("pool"), drawBlock, before("pool")));
    byId("buffer").replaceChildren(drawRow(now("buffer"), drawRecord, before("buffer")));
    byId("cache").replaceChildren(
        ...(step.kind === "cut" ? [nothing()] : drawFiles(now("cache"), before("cache"), now("disk"))));
    byId("disk").replaceChildren(...drawFiles(now("disk"), before("disk"), now("disk")));
}

// ---- Promises and predictions ----

function showUpdates() {
    const step = film.steps[state.step];
    const drawn = film.updates.slice(0, step.issued).map((update, i) => {
        const standing = i < step.promised ? "promised durable" : i < step.acknowledged ? "acknowledged" : "under way";
        return element("span", "record", `${describeUpdate(update)}: ${standing}`);
    });
    byId("updates").replaceChildren("Updates so far: ", ...drawn.flatMap((one) => [one, " "]), drawn.length > 0 ? "" : "none");
}

function askForPrediction() {
    const updates = film.updates.slice(0, film.steps[state.step].issued);
    const keys = [...new Set(updates.map((update) => update.key))].sort();
    byId("keys").replaceChildren(...keys.map((key) => {
        const values = [film.initial[key], ...updates.filter((update) => update.key === key).map((update) => update.value)];
        const choices = new Set(values.map((value) => value || MISSING));
        const select = element("select", "", ...[...choices].map((value) => new Option(value)));
        select.name = key;
        return element("label", "", `${key}: `, select);
    }), keys.length > 0 ? "" : "No key has been touched yet.");
    byId("score").value = "";
}

function checkPrediction(event) {
    event.preventDefault();
    const wrong = [...byId("keys").querySelectorAll("select")]
        .filter((select) => select.value !== (currentCut().survivors[select.name] || MISSING))
        .map((select) => select.name);
    byId("score").value = `${wrong.length > 0 ? `Not right for ${wrong.join(", ")}.` : "Right."} Step on to see why.`;
}

// ---- Moving about ----

function show() {
    const steps = currentSteps();
    const index = currentIndex();
    const isCut = state.recoveryStep !== null;
    byId("position").max = steps.length - 1;
    byId("position").value = index;
    byId("count").textContent = `${isCut ? `After a cut at step ${state.step + 1}:` : "Step"} ${index + 1} of ${steps.length}`;
    byId("function").textContent = `${steps[index].function}()`;
    byId("text").textContent = steps[index].text;
    byId("cut").textContent = isCut ? "Take the cut back" : "Cut the power";
    byId("guess").hidden = state.recoveryStep !== 0;
    byId("survivors").hidden = !isCut || index < steps.length - 1;
    if (isCut) {
        const pairs = Object.entries(currentCut().survivors).map(([key, value]) => `${key}=${value}`);
        byId("survivors").textContent = `The engine recovered: ${pairs.join(" ")}`;
    }
    showUpdates();
    showScene(steps[index], steps[Math.max(index - 1, 0)]);
}

function goTo(wanted) {
    const index = Math.min(Math.max(wanted, 0), currentSteps().length - 1);
    state[state.recoveryStep === null ? "step" : "recoveryStep"] = index;
    show();
}

function setPower(isOn) {
    state.recoveryStep = isOn ? null : 0;
    askForPrediction();
    show();
}

function onKey(event) {
    const actions = {
        ArrowLeft: () => goTo(currentIndex() - 1),
        ArrowRight: () => goTo(currentIndex() + 1),
        Home: () => goTo(0),
        End: () => goTo(Infinity),
        c: () => setPower(false),
        C: () => setPower(false),
        Escape: () => setPower(true),
    };
    const isForMenu = event.target instanceof HTMLSelectElement && event.key !== "Escape";
    if (actions[event.key] && !isForMenu && !event.ctrlKey && !event.altKey && !event.metaKey) {
        event.preventDefault();
        actions[event.key]();
    }
}

document.addEventListener("keydown", onKey);
byId("back").addEventListener("click", () => goTo(currentIndex() - 1));
byId("next").addEventListener("click", () => goTo(currentIndex() + 1));
byId("position").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("cut").addEventListener("click", () => setPower(state.recoveryStep !== null));
byId("guess").addEventListener("submit", checkPrediction);
byId("luck").addEventListener("change", (event) => {
    state.luck = Number(event.target.value);
    setPower(false);
});
byId("luck").value = state.luck;
show();
