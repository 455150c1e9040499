/** A request or a file that cannot be accepted. The message is for the coder, and names the remedy. */
export class UserError extends Error {}
