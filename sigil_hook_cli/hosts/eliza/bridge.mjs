// ELIZA has no hook that can stop an action, so each action's handler is wrapped.
import { ask, noAnswer } from "./ask.mjs";

/** Null if the action may run, else `{blocked: true, rejection}`. Never throws. */
export async function checkAction({ name, params, sessionId }) {
  try {
    const answer = await ask({ name, params, sessionId, cwd: process.cwd() });
    if (answer === null) return null;
    if (!answer.rejection?.sigil_error_code) throw new Error("it printed something else");
    return { blocked: true, rejection: answer.rejection };
  } catch (error) {
    const rejection = {
      sigil_decision: "DENIED",
      sigil_error_code: "SIGIL_HOOK_INTERNAL",
      sigil_message: noAnswer(error),
    };
    return { blocked: true, rejection };
  }
}

/**
 * Has the action judged before its handler runs. Changes it in place, and returns it.
 *
 * ELIZA passes an action no arguments. `paramsOf` gets what the handler gets, and returns those to
 * judge. The handler finds them in `options.sigilParams`, and should act on no others.
 */
export function guardAction(action, paramsOf = () => ({})) {
  const handler = action.handler;
  action.handler = async (runtime, message, state, options, ...rest) => {
    const params = await paramsOf(runtime, message, state, options);
    const blocked = await checkAction({ name: action.name, params, sessionId: message?.roomId });
    if (blocked === null) {
      const given = { ...options, sigilParams: params };
      return handler.call(action, runtime, message, state, given, ...rest);
    }
    const text = `${blocked.rejection.sigil_error_code}: ${blocked.rejection.sigil_message}`;
    return { success: false, text, error: text, data: blocked };
  };
  return action;
}
