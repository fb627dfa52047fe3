import { inject, Injectable, type Type } from '@angular/core';
import { MatDialog, type MatDialogConfig, type MatDialogRef } from '@angular/material/dialog';
import { firstValueFrom } from 'rxjs';

/** A component that takes its `data` from MAT_DIALOG_DATA, and closes `dialog` with its result. */
interface DialogContent<Data, Result> {
  readonly data: Data;
  readonly dialog?: MatDialogRef<unknown, Result>;
}

@Injectable({ providedIn: 'root' })
export class Dialogs {
  private readonly dialog = inject(MatDialog);

  /** Gives nothing if it was dismissed. */
  open<Data, Result = undefined>(
    content: Type<DialogContent<Data, Result>>,
    data: NoInfer<Data>,
    width = 560,
    more?: Pick<MatDialogConfig, 'closeOnNavigation' | 'disableClose'>,
  ): Promise<Result | undefined> {
    const dialog = this.dialog.open<unknown, Data, Result>(content, { ...more, data, width: `${width}px` });
    return firstValueFrom(dialog.afterClosed());
  }
}
