import { join, resolve } from "node:path";

export const repository = resolve(import.meta.dirname, "../..");

/** Holds `loopagent`, built with the tag `dev`, and its `assets`. */
export const out = resolve(process.env.LOOPAGENT_TEST_OUT ?? join(repository, "build/test"));

export const productionProgram = process.env.LOOPAGENT_TEST_PROGRAM ?? join(repository, "build/bin/loopagent");
