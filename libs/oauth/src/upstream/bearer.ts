/** A server's 401 or 403. */
export interface Rebuff {
  readonly status: number;
  /** Its WWW-Authenticate. */
  readonly header: string | undefined;
  /** The one that the request had. */
  readonly token: string | undefined;
  /** The request had been repeated already. */
  readonly isRepeat: boolean;
}

/** The OAuth side of one connection. Both methods may throw a `SignInNeeded`. */
export interface Bearer {
  token(): Promise<string | undefined>;
  /** Resolves with whether the request is worth sending again. */
  recover(rebuff: Rebuff): Promise<boolean>;
}
