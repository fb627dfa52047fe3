/** Refuses a backup, a restore or a rotation. The message holds the cause and the remedy, and is all that the user is shown. */
export class OperationError extends Error {}
