export { Chores } from './chores.ts';
export { Claims } from './claims.ts';
export { Errands, type Errand } from './errands.ts';
export { Membership } from './membership.ts';
export { ReplicaClaimEntity, ReplicaEntity, ReplicaMessageEntity } from './replica.entity.ts';
export { ReplicasModule } from './replicas.module.ts';
export { Replicas, type Replica } from './replicas.ts';
export type { Asker } from './serving.ts';
