/** Whether the work succeeds in time. It is not cancelled. */
export function succeedsWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = (succeeded: boolean) => () => {
      clearTimeout(timer);
      resolve(succeeded);
    };
    work.then(settle(true), settle(false));
  });
}
