"""Gradients that one case cannot show, since they pass through handles or outputs that are free.

Each key lists the ops that its function of a [3, 4] variable covers.
"""

FLOAT = {"element_dtype": "float32"}


def stacked(raw, handle):
    return raw.TensorListStack(input_handle=handle, element_shape=[4], **FLOAT)


def pushed_and_popped(tf, raw, v):
    rows = raw.TensorListFromTensor(tensor=v, element_shape=[4])
    rows, last = raw.TensorListPopBack(input_handle=rows, element_shape=[4], **FLOAT)
    first = raw.TensorListGetItem(input_handle=rows, index=0, element_shape=[4], **FLOAT)
    rows = raw.TensorListPushBack(input_handle=rows, tensor=last * first)
    rows = raw.TensorListSetItem(input_handle=rows, index=1, item=last * last)
    return stacked(raw, raw.TensorListResize(input_handle=rows, size=4))


def scattered(tf, raw, v):
    given = {"tensor": v, "indices": [2, 0, 1], "element_shape": [4]}
    rows = raw.TensorListScatterIntoExistingList(
        input_handle=raw.TensorListScatterV2(**given, num_elements=3), tensor=v[:1] * 2, indices=[1]
    )
    picked = raw.TensorListGather(input_handle=rows, indices=[1, 2, 0], element_shape=[4], **FLOAT)
    return picked * stacked(raw, raw.TensorListScatter(**given))


def split_and_joined(tf, raw, v):
    parts = raw.TensorListSplit(tensor=v, element_shape=[-1, 4], lengths=[1, 2])
    again = raw.TensorListConcatV2(
        input_handle=parts, element_shape=[-1, 4], leading_dims=[], **FLOAT
    )
    return raw.TensorListConcat(input_handle=parts, **FLOAT)[0] * again[0]


def optional(tf, raw, v):
    held = raw.OptionalFromValue(components=[v * v])
    return raw.OptionalGetValue(optional=held, output_types=[tf.float32], output_shapes=[[3, 4]])[0]


def ragged_variant(tf, raw, v):
    splits = tf.constant([0, 1, 3], tf.int64)
    held = raw.RaggedTensorToVariant(
        rt_nested_splits=[splits], rt_dense_values=v * v, batched_input=True
    )
    return raw.RaggedTensorFromVariant(
        encoded_ragged=held, input_ragged_rank=0, output_ragged_rank=1, Tvalues=tf.float32
    )[1]


def gathered(tf, raw, v):
    rows = v[1] * raw.ResourceGather(resource=v.handle, indices=[2, 2], dtype=tf.float32)
    return rows * raw.ResourceGatherNd(resource=v.handle, indices=[[0]], dtype=tf.float32)


def diagonals(tf, raw, v):
    part = raw.MatrixDiagPartV2(input=v, k=1, padding_value=0.0)
    square = raw.MatrixDiagV2(diagonal=part, k=0, num_rows=3, num_cols=4, padding_value=0.0)
    return square * raw.MatrixSetDiagV2(input=v, diagonal=part * part, k=0) + v


def normalised(tf, raw, v):
    given = {"x": tf.reshape(v * v, [3, 1, 1, 4]), "scale": v[0], "offset": v[1]}
    modes = [
        raw.FusedBatchNormV3(**given, mean=[0.5] * 4, variance=[2.0] * 4, is_training=flag)[0]
        for flag in (False, True)
    ]
    return modes[0] * modes[1]


def lstm_block(tf, raw, v):
    state, peephole = v[:1, :1], v[1, :1]
    return raw.BlockLSTMV2(
        seq_len_max=tf.constant(2, tf.int64),
        x=tf.reshape(v[0], [2, 1, 2]),
        cs_prev=state,
        h_prev=state,
        w=v - 1,
        b=v[2],
        **dict.fromkeys(["wci", "wcf", "wco"], peephole),
        use_peephole=True,
    )[-1]


CHAINS = {
    "TensorListFromTensor TensorListPopBack TensorListGetItem TensorListPushBack "
    "TensorListSetItem TensorListResize TensorListStack": pushed_and_popped,
    "TensorListScatter TensorListScatterV2 TensorListScatterIntoExistingList "
    "TensorListGather": scattered,
    "TensorListSplit TensorListConcat TensorListConcatV2": split_and_joined,
    "OptionalFromValue OptionalGetValue": optional,
    "RaggedTensorToVariant RaggedTensorFromVariant": ragged_variant,
    "ResourceGather ResourceGatherNd ReadVariableOp": gathered,
    "MatrixDiagV2 MatrixDiagPartV2 MatrixSetDiagV2": diagonals,
    "FusedBatchNormV3": normalised,
}
