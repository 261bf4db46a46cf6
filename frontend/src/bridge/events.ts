import { EventsOn } from "../../wailsjs/runtime/runtime";

/** Listens to an event from Go, and returns the function that stops listening. Events can overtake each other. */
export function onEvent<Payload = void>(name: string, listener: (payload: Payload) => void): () => void {
  return EventsOn(name, listener);
}
