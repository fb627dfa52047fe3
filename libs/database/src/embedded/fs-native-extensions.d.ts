// The package is pinned to 1.5.1, which has no types: 1.6.0 has them, and crashes Node 20 as it loads.
declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number): boolean;
}
