/**
 * English function words only. General-purpose lists also drop words that tell tools apart, such as
 * "get", "current", "all", "on", "off", "up", "back" and "before".
 */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those some any such
   i me my mine myself we us our ours you your yours he him his she her it its they them their there here
   what which who whom whose when where why how
   am is are was were be been being do does did doing have has had having
   can could may might must shall should will would
   and or but nor so if then than because while whether also just very too please
   about as at by for from in into of onto to via with`.split(/\s+/),
);
