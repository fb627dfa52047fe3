import { computed, type Signal } from '@angular/core';
import { toObservable, toSignal } from '@angular/core/rxjs-interop';
import type { AbstractControl, FormArray } from '@angular/forms';
import { map, switchMap } from 'rxjs';
import { defineTexts } from '../../core/texts';

const texts = defineTexts(
  {
    required: 'This is needed.',
    min: (least: number) => `Enter ${least} or more.`,
    max: (most: number) => `Enter ${most} or less.`,
    minLength: (least: number) => `Enter at least ${least} characters.`,
    taken: 'That name is taken.',
    json: 'This is not valid JSON.',
    repeated: (name: string) => `${name} is there twice.`,
    unnamed: 'Each value needs a name.',
    mismatch: 'The two passwords differ.',
    refused: (detail: string) => `Not accepted: ${detail}`,
  },
  {
    required: '此项必填。',
    min: (least) => `不能小于 ${least}。`,
    max: (most) => `不能大于 ${most}。`,
    minLength: (least) => `至少输入 ${least} 个字符。`,
    taken: '该名称已被占用。',
    json: '这不是有效的 JSON。',
    repeated: (name) => `${name} 出现了两次。`,
    unnamed: '每个值都需要名称。',
    mismatch: '两次输入的密码不一致。',
    refused: (detail) => `未被接受：${detail}`,
  },
);

interface Faults {
  min?: { min: number };
  max?: { max: number };
  minlength?: { requiredLength: number };
  taken?: true;
  json?: true;
  repeated?: string;
  unnamed?: true;
  mismatch?: true;
  refused?: string;
  /** A page's own words. A function, so that they follow a switch of the language. */
  said?: () => string;
}

/** A bound in another unit may have many decimals. */
const roundedBy = (round: (value: number) => number, bound: number): number => round(bound * 1000) / 1000;

function messageOf(faults: Faults): string {
  if (faults.said) return faults.said();
  // The hub words most faults as what follows a field's name.
  if (faults.refused !== undefined) return texts.refused(faults.refused.replace(/^(?=[a-z])/, 'it '));
  if (faults.repeated !== undefined) return texts.repeated(faults.repeated);
  if (faults.min) return texts.min(roundedBy(Math.ceil, faults.min.min));
  if (faults.max) return texts.max(roundedBy(Math.floor, faults.max.max));
  if (faults.minlength) return texts.minLength(faults.minlength.requiredLength);
  return texts[(['taken', 'json', 'unnamed', 'mismatch'] as const).find((fault) => faults[fault]) ?? 'required'];
}

export interface ControlState<Value> {
  value: Signal<Value>;
  /** Empty until the user has left the control or sent the form. */
  fault: Signal<string>;
  isDisabled: Signal<boolean>;
}

/** A control's state as signals, which templates need in order to follow it. Needs an injection context. */
export function controlState<Value>(control: () => AbstractControl<unknown, Value>): ControlState<Value> {
  const current = computed(control);
  const changed = toSignal(
    toObservable(current).pipe(
      switchMap(({ events }) => events),
      map(() => ({})),
    ),
  );
  const read = <T>(pick: (one: AbstractControl<unknown, Value>) => T): Signal<T> =>
    computed(() => {
      changed();
      return pick(current());
    });
  return {
    value: read((one) => one.getRawValue() as Value),
    fault: read(({ errors, touched }) => (errors && touched ? messageOf(errors) : '')),
    isDisabled: read(({ disabled }) => disabled),
  };
}

/** A list's controls, for a template to follow as they come and go. Needs an injection context. */
export function rowsOf<Row extends AbstractControl>(list: () => FormArray<Row>): Signal<Row[]> {
  const { value } = controlState<unknown>(list);
  return computed(() => {
    value();
    return [...list().controls] as Row[];
  });
}
