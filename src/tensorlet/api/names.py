"""The names of the wrappers, in the notation of `tensorlet._names`."""

WRAPPERS: dict[str, dict[str, str]] = {
    "": {
        "api.casting": "bitcast cast complex=complex_ saturate_cast",
        "api.creation": """
            eye fill linspace meshgrid one_hot ones ones_like range=range_ sequence_mask zeros
            zeros_like
        """,
        "api.debugging": "Assert assert_equal assert_greater assert_less assert_rank",
        "api.effects": "group no_op print=print_ timestamp tuple=tuple_",
        "api.elementwise": """
            abs=abs_ acos acosh add add_n asin asinh atan atan2 atanh clip_by_value cos cosh
            divide=truediv equal exp floor greater greater_equal less less_equal logical_and
            logical_not logical_or maximum minimum multiply negative not_equal pow=pow_ realdiv
            round=round_ scalar_mul sigmoid sign sin sinh sqrt square subtract tan tanh truediv
            truncatediv truncatemod
        """,
        "api.environment": "get_logger",
        "api.gathering": """
            boolean_mask dynamic_partition dynamic_stitch gather gather_nd scatter_nd
            tensor_scatter_nd_add tensor_scatter_nd_max tensor_scatter_nd_min tensor_scatter_nd_sub
            tensor_scatter_nd_update unravel_index where
        """,
        "api.image_geometry": "extract_volume_patches",
        "api.initializers": """
            constant_initializer=Constant ones_initializer=Ones
            random_normal_initializer=RandomNormal random_uniform_initializer=RandomUniform
            zeros_initializer=Zeros
        """,
        "api.linalg": "eig eigvals matrix_square_root=sqrtm",
        "api.losses": "edit_distance",
        "api.norms": "clip_by_global_norm clip_by_norm norm",
        "api.products": "einsum matmul tensordot",
        "api.reductions": """
            argmax argmin cumsum reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean
            reduce_min reduce_prod reduce_sum
        """,
        "api.shaping": """
            batch_to_space broadcast_dynamic_shape broadcast_static_shape broadcast_to concat
            expand_dims pad parallel_stack rank repeat required_space_to_batch_paddings reshape
            reverse reverse_sequence roll shape shape_n size slice=slice_ space_to_batch
            space_to_batch_nd=space_to_batch split squeeze stack strided_slice tile transpose
            unstack
        """,
        "api.sorting": """
            argsort histogram_fixed_width histogram_fixed_width_bins searchsorted sort unique
            unique_with_counts
        """,
        "api.strings": "as_string",
        "api.tensors": """
            ensure_shape guarantee_const identity identity_n is_symbolic_tensor make_ndarray
            make_tensor_proto newaxis stop_gradient
        """,
    },
    "audio": {
        "api.signal": "decode_wav encode_wav",
    },
    "bitwise": {
        "api.elementwise": "bitwise_and bitwise_or bitwise_xor invert left_shift right_shift",
    },
    "compat": {
        "api.environment": "as_bytes as_str=as_text as_str_any as_text dimension_value",
    },
    "compat.v1": {
        "api.casting": "angle conj imag real",
        "api.creation": "lin_space=linspace",
        "api.debugging": "check_numerics is_numeric_tensor",
        "api.elementwise": """
            accumulate_n betainc ceil digamma div_no_nan=divide_no_nan erf erfc expm1 floordiv
            floormod igamma igammac is_finite is_inf is_nan is_non_decreasing is_strictly_increasing
            lbeta lgamma log log1p log_sigmoid logical_xor mod=floormod polygamma reciprocal rint
            rsqrt squared_difference zeta
        """,
        "api.environment": "dimension_value",
        "api.features": """
            FixedLenFeature FixedLenSequenceFeature SparseFeature VarLenFeature
            parse_single_sequence_example
        """,
        "api.gathering": """
            invert_permutation tensor_scatter_add=tensor_scatter_nd_add
            tensor_scatter_sub=tensor_scatter_nd_sub tensor_scatter_update=tensor_scatter_nd_update
            where_v2=where
        """,
        "api.image_augmentation": "random_crop",
        "api.initializers": """
            glorot_normal_initializer=glorot_normal glorot_uniform_initializer=glorot_uniform
            random_normal_initializer=RandomNormalV1 random_uniform_initializer=RandomUniformV1
            truncated_normal_initializer=TruncatedNormal
            variance_scaling_initializer=VarianceScaling
        """,
        "api.io": """
            decode_base64 decode_compressed decode_json_example encode_base64 matching_files
            parse_tensor read_file serialize_tensor write_file
        """,
        "api.linalg": """
            cholesky cholesky_solve diag=tensor_diag diag_part=tensor_diag_part
            matrix_band_part=band_part matrix_determinant=det matrix_diag=diag
            matrix_diag_part=diag_part matrix_inverse=inv matrix_set_diag=set_diag
            matrix_solve=solve matrix_solve_ls=lstsq matrix_transpose
            matrix_triangular_solve=triangular_solve qr self_adjoint_eig=eigh
            self_adjoint_eigvals=eigvalsh svd trace
        """,
        "api.lookup": "tables_initializer",
        "api.norms": "global_norm",
        "api.products": "cross",
        "api.quantization": """
            fake_quant_with_min_max_args fake_quant_with_min_max_vars
            fake_quant_with_min_max_vars_per_channel
        """,
        "api.random": """
            multinomial random_gamma=gamma random_normal=normal random_poisson=poisson_v1
            random_shuffle=shuffle random_uniform=uniform set_random_seed=set_seed truncated_normal
        """,
        "api.reductions": """
            cumprod segment_max segment_mean segment_min segment_prod segment_sum
            unsorted_segment_max unsorted_segment_mean unsorted_segment_min unsorted_segment_prod
            unsorted_segment_sqrt_n unsorted_segment_sum
        """,
        "api.shaping": "batch_to_space_nd=batch_to_space reverse_v2=reverse",
        "api.signal": "fft fft2d fft3d ifft ifft2d ifft3d",
        "api.sparse": """
            sparse_fill_empty_rows=fill_empty_rows sparse_maximum=maximum sparse_minimum=minimum
            sparse_reorder=reorder sparse_reshape=reshape sparse_retain=retain sparse_slice=slice_
            sparse_softmax=softmax sparse_tensor_dense_matmul=sparse_dense_matmul
            sparse_tensor_to_dense=to_dense sparse_transpose=transpose
        """,
        "api.strings": """
            reduce_join=reduce_join_v1 regex_replace string_join=join string_split
            string_strip=strip string_to_hash_bucket_fast=to_hash_bucket_fast
            string_to_hash_bucket_strong=to_hash_bucket_strong
        """,
        "api.tensors": "constant=constant_v1",
        "api.v1": """
            assign assign_add assign_sub div name_scope placeholder_with_default to_double to_float
            to_int32 to_int64 where Print=print_ batch_gather setdiff1d sparse_to_dense
        """,
        "api.v1_spellings": """
            arg_max arg_min argmax argmin assert_equal assert_greater assert_greater_equal
            assert_less assert_less_equal assert_near assert_negative assert_non_negative
            assert_non_positive assert_none_equal assert_positive assert_rank assert_rank_at_least
            assert_rank_in assert_scalar batch_to_space bincount boolean_mask cond confusion_matrix
            convert_to_tensor count_nonzero decode_csv decode_raw depth_to_space
            enable_eager_execution expand_dims gather gather_nd gradients hessians norm ones_like
            pad parse_example parse_single_example reduce_all reduce_any reduce_logsumexp reduce_max
            reduce_mean reduce_min reduce_prod reduce_sum reverse_sequence shape size space_to_batch
            space_to_depth sparse_add sparse_concat sparse_reduce_max sparse_reduce_sum
            sparse_segment_mean sparse_segment_sqrt_n sparse_segment_sum sparse_split squeeze
            string_to_hash_bucket=to_hash_bucket string_to_number=to_number substr transpose
            tuple=tuple_ while_loop zeros_like
        """,
    },
    "compat.v1.debugging": {
        "api.v1_spellings": """
            assert_all_finite assert_equal assert_greater assert_greater_equal assert_less
            assert_less_equal assert_near assert_negative assert_non_negative assert_non_positive
            assert_none_equal assert_positive assert_rank assert_rank_at_least assert_rank_in
            assert_scalar
        """,
    },
    "compat.v1.image": {
        "api.image_geometry": "resize_image_with_crop_or_pad=resize_with_crop_or_pad",
        "api.v1": "ResizeMethod resize resize_area resize_images=resize",
        "api.v1_spellings": """
            crop_and_resize resize_bicubic resize_bilinear resize_nearest_neighbor
        """,
    },
    "compat.v1.initializers": {
        "api.initializers": """
            constant=Constant glorot_normal glorot_uniform he_normal he_uniform ones=Ones
            random_normal=RandomNormalV1 random_uniform=RandomUniformV1
            truncated_normal=TruncatedNormal variance_scaling=VarianceScaling zeros=Zeros
        """,
    },
    "compat.v1.gfile": {
        "api.gfile": "FastGFile=GFile GFile Open=GFile",
        "api.v1_gfile": """
            Copy DeleteRecursively Exists Glob IsDirectory ListDirectory MakeDirs MkDir Remove
            Rename Stat Walk
        """,
    },
    "compat.v1.io": {
        "api.v1_spellings": """
            decode_csv decode_raw parse_example parse_single_example serialize_many_sparse
            serialize_sparse
        """,
    },
    "compat.v1.linalg": {
        "api.v1_spellings": "norm",
    },
    "compat.v1.logging": {
        "api.v1_logging": """
            DEBUG ERROR FATAL INFO WARN debug error get_verbosity info set_verbosity warn=warning
            warning
        """,
    },
    "compat.v1.math": {
        "api.v1": "in_top_k",
        "api.v1_spellings": """
            argmax argmin bincount confusion_matrix count_nonzero log_softmax reduce_all reduce_any
            reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod reduce_sum softmax
        """,
    },
    "compat.v1.nn": {
        "api.v1": """
            ctc_beam_search_decoder dropout embedding_lookup embedding_lookup_sparse
            fused_batch_norm in_top_k relu_layer softmax_cross_entropy_with_logits xw_plus_b
        """,
        "api.v1_spellings": """
            avg_pool avg_pool2d=avg_pool conv1d conv2d conv2d_transpose conv3d conv3d_transpose
            convolution=convolution_ crelu depth_to_space depthwise_conv2d dilation2d erosion2d
            log_softmax max_pool max_pool_with_argmax moments pool separable_conv2d softmax
            softmax_cross_entropy_with_logits_v2 space_to_batch space_to_depth
            sparse_softmax_cross_entropy_with_logits sufficient_statistics
            weighted_cross_entropy_with_logits weighted_moments
        """,
    },
    "compat.v1.random": {
        "api.random": "multinomial poisson=poisson_v1 set_random_seed=set_seed",
    },
    "compat.v1.sparse": {
        "api.v1_spellings": """
            add=sparse_add concat=sparse_concat reduce_max=sparse_reduce_max
            reduce_sum=sparse_reduce_sum segment_mean=sparse_segment_mean
            segment_sqrt_n=sparse_segment_sqrt_n segment_sum=sparse_segment_sum split=sparse_split
        """,
    },
    "compat.v1.strings": {
        "api.strings": "reduce_join=reduce_join_v1 split=split_v1",
        "api.v1_spellings": "length substr to_hash_bucket to_number",
    },
    "config": {
        "api.devices": """
            LogicalDevice LogicalDeviceConfiguration PhysicalDevice
            get_logical_device_configuration get_soft_device_placement get_visible_devices
            list_logical_devices list_physical_devices set_logical_device_configuration
            set_soft_device_placement set_visible_devices
        """,
    },
    "config.experimental": {
        "api.devices": """
            VirtualDeviceConfiguration=LogicalDeviceConfiguration get_device_policy
            get_virtual_device_configuration=get_logical_device_configuration get_visible_devices
            list_logical_devices list_physical_devices set_device_policy
            set_virtual_device_configuration=set_logical_device_configuration set_visible_devices
        """,
        "api.environment": """
            enable_op_determinism enable_tensor_float_32_execution set_memory_growth
            tensor_float_32_execution_enabled
        """,
        "runtime.asynchrony": "get_synchronous_execution set_synchronous_execution",
    },
    "config.optimizer": {
        "api.environment": "set_jit=ignore_switch",
    },
    "config.threading": {
        "api.environment": """
            get_intra_op_parallelism_threads set_inter_op_parallelism_threads
            set_intra_op_parallelism_threads
        """,
    },
    "debugging": {
        "api.debugging": """
            Assert assert_all_finite assert_equal assert_greater assert_greater_equal assert_integer
            assert_less assert_less_equal assert_near assert_negative assert_non_negative
            assert_non_positive assert_none_equal assert_positive assert_rank assert_rank_at_least
            assert_rank_in assert_scalar assert_shapes assert_type check_numerics is_numeric_tensor
        """,
        "api.environment": "set_log_device_placement=ignore_switch",
    },
    "dtypes": {
        "api.casting": "cast complex=complex_ saturate_cast",
    },
    "image": {
        "api.image_augmentation": """
            random_brightness random_contrast random_crop random_flip_left_right random_flip_up_down
            random_hue random_jpeg_quality random_saturation stateless_random_brightness
            stateless_random_contrast stateless_random_crop stateless_random_flip_left_right
            stateless_random_flip_up_down stateless_random_hue stateless_random_jpeg_quality
            stateless_random_saturation
        """,
        "api.image_colors": """
            adjust_brightness adjust_contrast adjust_gamma adjust_hue adjust_saturation
            convert_image_dtype decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg
            decode_png decode_webp encode_jpeg encode_png extract_jpeg_shape grayscale_to_rgb
            hsv_to_rgb is_jpeg per_image_standardization rgb_to_grayscale rgb_to_hsv rgb_to_yiq
            rgb_to_yuv yiq_to_rgb yuv_to_rgb
        """,
        "api.image_geometry": """
            ResizeMethod central_crop combined_non_max_suppression crop_and_resize
            crop_to_bounding_box draw_bounding_boxes extract_glimpse extract_patches flip_left_right
            flip_up_down non_max_suppression non_max_suppression_overlaps non_max_suppression_padded
            non_max_suppression_with_scores pad_to_bounding_box resize resize_with_crop_or_pad
            resize_with_pad rot90 transpose
        """,
        "api.image_measures": """
            image_gradients psnr sobel_edges ssim ssim_multiscale total_variation
        """,
        "api.image_sampling": "adjust_jpeg_quality sample_distorted_bounding_box",
    },
    "io": {
        "api.features": """
            FixedLenFeature FixedLenSequenceFeature RaggedFeature SparseFeature VarLenFeature
            parse_example parse_sequence_example parse_single_example parse_single_sequence_example
        """,
        "api.image_colors": """
            decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg decode_png
            decode_webp encode_jpeg encode_png extract_jpeg_shape is_jpeg
        """,
        "api.io": """
            decode_base64 decode_compressed decode_csv decode_json_example decode_raw
            deserialize_many_sparse encode_base64 matching_files parse_tensor read_file
            serialize_many_sparse serialize_sparse serialize_tensor write_file
        """,
    },
    "io.gfile": {
        "api.gfile": """
            GFile copy exists get_registered_schemes glob isdir join listdir makedirs mkdir remove
            rename rmtree stat walk
        """,
    },
    "linalg": {
        "api.creation": "eye",
        "api.linalg": """
            adjoint band_part cholesky cholesky_solve det diag diag_part eig eigh eigvals eigvalsh
            expm inv logdet logm lstsq lu lu_matrix_inverse lu_reconstruct lu_solve matrix_rank
            matrix_transpose pinv qr set_diag slogdet solve sqrtm svd tensor_diag tensor_diag_part
            trace triangular_solve tridiagonal_matmul tridiagonal_solve
        """,
        "api.norms": "global_norm l2_normalize norm normalize",
        "api.products": "cross einsum matmul matvec tensordot",
    },
    "lookup": {
        "api.lookup": """
            KeyValueTensorInitializer StaticHashTable StaticVocabularyTable TextFileIndex
            TextFileInitializer
        """,
    },
    "lookup.experimental": {
        "api.lookup": "DenseHashTable MutableHashTable",
    },
    "math": {
        "api.activations": "log_softmax softmax softplus softsign",
        "api.casting": "angle conj imag real",
        "api.elementwise": """
            abs=abs_ accumulate_n acos acosh add add_n asin asinh atan atan2 atanh bessel_i0
            bessel_i0e bessel_i1 bessel_i1e betainc ceil cos cosh digamma divide=truediv
            divide_no_nan equal erf erfc erfcinv erfinv exp expm1 floor floordiv floormod greater
            greater_equal igamma igammac is_finite is_inf is_nan is_non_decreasing
            is_strictly_increasing lbeta less less_equal lgamma log log1p log_sigmoid logical_and
            logical_not logical_or logical_xor maximum minimum mod=floormod multiply multiply_no_nan
            ndtri negative nextafter not_equal polygamma polyval pow=pow_ reciprocal
            reciprocal_no_nan rint round=round_ rsqrt scalar_mul sigmoid sign sin sinh sqrt square
            squared_difference subtract tan tanh truediv xdivy xlog1py xlogy zero_fraction zeta
        """,
        "api.gathering": "invert_permutation",
        "api.norms": "l2_normalize",
        "api.reductions": """
            argmax argmin count_nonzero cumprod cumsum cumulative_logsumexp reduce_all reduce_any
            reduce_euclidean_norm reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod
            reduce_std reduce_sum reduce_variance segment_max segment_mean segment_min segment_prod
            segment_sum unsorted_segment_max unsorted_segment_mean unsorted_segment_min
            unsorted_segment_prod unsorted_segment_sqrt_n unsorted_segment_sum
        """,
        "api.sorting": "approx_max_k approx_min_k bincount confusion_matrix in_top_k top_k",
    },
    "math.special": {
        "api.elementwise": "bessel_i0 bessel_i0e bessel_i1 bessel_i1e",
        "api.special": """
            bessel_j0 bessel_j1 bessel_k0 bessel_k0e bessel_k1 bessel_k1e bessel_y0 bessel_y1 dawsn
            expint fresnel_cos fresnel_sin spence
        """,
    },
    "nn": {
        "api.activations": """
            bias_add crelu dropout elu gelu leaky_relu log_softmax relu relu6 selu silu softmax
            softplus softsign swish=silu
        """,
        "api.convolution": """
            atrous_conv2d atrous_conv2d_transpose avg_pool avg_pool1d avg_pool2d avg_pool3d conv1d
            conv1d_transpose conv2d conv2d_transpose conv3d conv3d_transpose conv_transpose
            convolution depthwise_conv2d dilation2d erosion2d max_pool max_pool1d max_pool2d
            max_pool3d max_pool_with_argmax pool separable_conv2d
        """,
        "api.elementwise": "sigmoid tanh zero_fraction",
        "api.gathering": "embedding_lookup",
        "api.image_sampling": "fractional_avg_pool fractional_max_pool",
        "api.losses": """
            compute_average_loss ctc_beam_search_decoder ctc_greedy_decoder ctc_loss
            log_poisson_loss scale_regularization_loss sigmoid_cross_entropy_with_logits
            softmax_cross_entropy_with_logits sparse_softmax_cross_entropy_with_logits
            weighted_cross_entropy_with_logits
        """,
        "api.norms": """
            batch_normalization l2_loss l2_normalize local_response_normalization
            lrn=local_response_normalization moments normalize_moments sufficient_statistics
            weighted_moments
        """,
        "api.shaping": "depth_to_space space_to_batch space_to_depth",
        "api.sorting": "approx_max_k approx_min_k in_top_k top_k",
        "api.sparse": "embedding_lookup_sparse safe_embedding_lookup_sparse",
    },
    "quantization": {
        "api.quantization": """
            fake_quant_with_min_max_args fake_quant_with_min_max_vars
            fake_quant_with_min_max_vars_per_channel
        """,
    },
    "ragged": {
        "api.ragged": """
            boolean_mask constant map_flat_values range=range_ row_splits_to_segment_ids
            segment_ids_to_row_splits stack
        """,
    },
    "random": {
        "api.generators": "Generator create_rng_state get_global_generator set_global_generator",
        "api.random": """
            Algorithm categorical fold_in gamma normal poisson set_seed shuffle split
            stateless_binomial stateless_categorical stateless_gamma stateless_normal
            stateless_parameterized_truncated_normal stateless_poisson stateless_truncated_normal
            stateless_uniform truncated_normal uniform
        """,
    },
    "random.experimental": {
        "api.generators": "Generator create_rng_state get_global_generator set_global_generator",
        "api.random": "Algorithm stateless_fold_in=fold_in stateless_split=split",
    },
    "sets": {
        "api.sets": "difference intersection size union",
    },
    "signal": {
        "api.signal": """
            dct fft fft2d fft3d fftshift frame hamming_window hann_window idct ifft ifft2d ifft3d
            ifftshift inverse_mdct inverse_stft inverse_stft_window_fn irfft irfft2d irfft3d
            kaiser_bessel_derived_window kaiser_window linear_to_mel_weight_matrix mdct
            mfccs_from_log_mel_spectrograms overlap_and_add rfft rfft2d rfft3d stft vorbis_window
        """,
    },
    "sparse": {
        "api.sparse": """
            add concat cross cross_hashed expand_dims eye fill_empty_rows from_dense map_values
            maximum minimum reduce_max reduce_sum reorder reshape retain segment_mean segment_sqrt_n
            segment_sum slice=slice_ softmax sparse_dense_matmul split to_dense to_indicator
            transpose
        """,
        "graph.composite": "SparseTensor",
    },
    "strings": {
        "api.strings": """
            as_string bytes_split format=format_ join length lower ngrams reduce_join
            regex_full_match regex_replace split strip substr to_hash_bucket to_hash_bucket_fast
            to_hash_bucket_strong to_number unicode_decode unicode_decode_with_offsets
            unicode_encode unicode_script unicode_split unicode_split_with_offsets unicode_transcode
            unsorted_segment_join upper
        """,
    },
    "test": {
        "api.devices": "gpu_device_name is_gpu_available",
    },
    "test.experimental": {
        "api.devices": "sync_devices",
    },
    "version": {
        "core.version": "VERSION=__version__",
    },
}
