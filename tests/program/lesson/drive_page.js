// Appended to the crash page by test_crash_page.sh. It makes every cut by keyboard, and leaves
// what the page showed in #seen.
"use strict";

(() => {
    const get = (id) => document.getElementById(id);
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    const lastStep = () => Number(get("position").max);

    function predict(survivors, isHonest) {
        for (const select of get("keys").querySelectorAll("select")) {
            const right = survivors[select.name] || "nothing";
            select.value = isHonest ? right : "wrong";
        }
        get("guess").requestSubmit();
        return get("score").value;
    }

    function cut(step, luck) {
        press("c");
        get("luck").value = luck;
        get("luck").dispatchEvent(new Event("change"));
        const functions = [get("function").textContent];
        for (let i = 0; i < lastStep(); i++) {
            press("ArrowRight");
            functions.push(get("function").textContent);
        }
        const pairs = (text) => Object.fromEntries([...text.matchAll(/([a-z])=(\d+)/gu)].map((match) => match.slice(1)));
        const survivors = get("survivors").hidden ? null : pairs(get("survivors").textContent);
        const tree = pairs([...get("tree").querySelectorAll(".block")].map((block) => block.lastChild.textContent).join(" "));
        press("Home");
        const seen = {step, luck, functions, survivors, tree, honest: predict(survivors, true), wrong: predict(survivors, false)};
        press("Escape");
        return seen;
    }

    const cuts = [];
    let widest = 0;
    for (let step = 0; step <= lastStep(); step++) {
        widest = Math.max(widest, document.documentElement.scrollWidth - document.documentElement.clientWidth);
        cuts.push(...[0, 1, 2].map((luck) => cut(step, luck)));
        press("ArrowRight");
    }
    press("ArrowLeft");
    const seen = document.createElement("pre");
    seen.id = "seen";
    seen.textContent = JSON.stringify({cuts, overflow: widest, back: Number(get("position").value)});
    document.body.replaceChildren(seen);
})();
